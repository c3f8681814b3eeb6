//! Finds the rules that never make a difference.

use rustc_hash::FxHashMap;

use super::instances::{Filler, instances, is_well_formed};
use super::path_proof::{Budget, Proof, Rivals, prove, roles};
use crate::call::Call;
use crate::client::hazards::Hazard;
use crate::client::modes::Mode;
use crate::pattern::command::Form;
use crate::places::Places;
use crate::policy::{Cause, Check, Decision, Detail, Policy, Query, Verdict};
use crate::rule::{Pattern, Rule, RuleId};
use crate::shell::Obstacle;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Liveness {
    /// It makes a difference, or cannot be proved not to.
    Live,
    /// Other rules settle all that it matches.
    Covered(Vec<RuleId>),
    /// The client never acts on it, for this reason.
    Unhonoured(&'static str),
    /// The search passed its budget.
    Unknown,
}

impl Liveness {
    pub fn is_dead(&self) -> bool {
        matches!(self, Self::Covered(_) | Self::Unhonoured(_))
    }

    /// For a rule that must be dead in both of two cases.
    fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::Live {
            return self;
        }
        match (self, other()) {
            (_, Self::Live) => Self::Live,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Covered(mut by), Self::Covered(more)) => {
                by.extend(more);
                by.sort_unstable();
                by.dedup();
                Self::Covered(by)
            }
            (_, covered @ Self::Covered(_)) | (covered, _) => covered,
        }
    }
}

pub struct Prover<'a> {
    policy: &'a Policy,
    /// A rule is dead if it is in each of these modes, with paths anchored in each of these ways.
    modes: Vec<Mode>,
    places: Vec<&'a Places>,
    filler: Filler,
    budget: Budget,
}

impl<'a> Prover<'a> {
    /// Without a `mode`, proofs hold for every mode.
    pub fn new(policy: &'a Policy, mode: Option<Mode>) -> Self {
        // Modes differ, for rules, only in whether the classifier sets some aside.
        let suspends = (0..policy.rules.len()).any(|id| policy.is_suspended(id, Some(Mode::Auto)));
        let modes = match mode.map(|mode| policy.context.switches.uses_classifier(mode)) {
            None if suspends => vec![Mode::Default, Mode::Auto],
            Some(true) => vec![Mode::Auto],
            _ => vec![Mode::Default],
        };
        Self {
            policy,
            modes,
            places: vec![&policy.context.places],
            filler: Filler::fresh(&[policy]),
            budget: Budget::default(),
        }
    }

    /// Proofs must also hold with paths anchored like this.
    pub fn also_in(mut self, places: &'a Places) -> Self {
        self.places.push(places);
        self
    }

    /// Judges each rule that is a `candidate`, from the last to the first, against those that are neither `absent` nor
    /// already dead. So of two equal rules the later is dead, and all the dead ones can go together.
    pub fn survey(&self, candidate: impl Fn(RuleId) -> bool, absent: impl Fn(RuleId) -> bool) -> Vec<Liveness> {
        let rules = &self.policy.rules;
        let mut found = vec![Liveness::Live; rules.len()];
        let mut first_copies = FxHashMap::default();
        for (id, rule) in rules.iter().enumerate().filter(|(id, rule)| rule.path().is_none() && !absent(*id)) {
            let first = *first_copies.entry((rule.behavior, &rule.text)).or_insert(id);
            if first < id && candidate(id) && !matches!(rule.pattern, Pattern::Broken(_)) {
                found[id] = Liveness::Covered(vec![first]);
            }
        }
        for id in (0..rules.len()).rev().filter(|&id| candidate(id)) {
            if !found[id].is_dead() {
                found[id] = self.liveness(id, &|other| absent(other) || found[other].is_dead());
            }
        }
        // Name live rules as the cover, where one that was named has died since.
        for id in 0..rules.len() {
            if matches!(&found[id], Liveness::Covered(by) if by.iter().any(|&other| found[other].is_dead())) {
                let again = self.liveness(id, &|other| other != id && (absent(other) || found[other].is_dead()));
                if again.is_dead() {
                    found[id] = again;
                }
            }
        }
        found
    }

    pub fn liveness(&self, id: RuleId, ignores: &dyn Fn(RuleId) -> bool) -> Liveness {
        let rule = &self.policy.rules[id];
        let in_case = |mode: Mode, places: &Places| {
            let query = Query { places, mode: Some(mode), ignores, checks_paths: false, detail: Detail::Matches };
            match &rule.pattern {
                Pattern::Broken(_) => Liveness::Live,
                Pattern::Path(pattern) if pattern.negated => self.exception(id, query),
                Pattern::Path(_) => {
                    self.path(id, query, Query { ignores: &|other| other == id || ignores(other), ..query })
                }
                _ => self.by_instances(id, query),
            }
        };
        let mut cases = self.modes.iter().flat_map(|&mode| self.places.iter().map(move |places| (mode, *places)));
        let first = cases.next().map_or(Liveness::Live, |(mode, places)| in_case(mode, places));
        cases.fold(first, |so_far, (mode, places)| so_far.and(|| in_case(mode, places)))
    }

    /// Whether the rules under `rivals` cover path rule `id` as it is under `own`.
    fn path(&self, id: RuleId, own: Query, rivals: Query) -> Liveness {
        let [own, rivals] = [own, rivals].map(|query| Rivals { policy: self.policy, query });
        let in_role = |role| match prove(own, id, role, &[rivals], &self.budget) {
            Proof::Covered(by) if by.is_empty() => Liveness::Unhonoured(Check::Protected.explanation()),
            Proof::Covered(by) => Liveness::Covered(by.into_iter().map(|(_, id)| id).collect()),
            Proof::Witness(_) => Liveness::Live,
            Proof::Unknown => Liveness::Unknown,
        };
        let start = Liveness::Unhonoured(Check::Protected.explanation());
        roles(&self.policy.rules[id]).iter().fold(start, |so_far, role| so_far.and(|| in_role(role)))
    }

    /// A `!` rule is dead if no earlier rule would match more without it.
    fn exception(&self, id: RuleId, query: Query) -> Liveness {
        let without = Query { ignores: &|other| other == id || (query.ignores)(other), ..query };
        let is_affected = |earlier: &RuleId| {
            let is_positive = self.policy.rules[*earlier].path().is_some_and(|pattern| !pattern.negated);
            is_positive && !(query.ignores)(*earlier) && self.policy.exception_ids(*earlier).binary_search(&id).is_ok()
        };
        let unproved = (0..id)
            .rev()
            .filter(is_affected)
            .map(|earlier| self.path(earlier, without, query))
            .find(|it| !it.is_dead());
        unproved.unwrap_or(Liveness::Unhonoured(
            "`!` subtracts only from earlier relative rules of its own list, and never from inside a folder that they match",
        ))
    }

    fn by_instances(&self, id: RuleId, query: Query) -> Liveness {
        let rule = &self.policy.rules[id];
        let without = Query { ignores: &|other| other == id || (query.ignores)(other), detail: Detail::Parts, ..query };
        let mut found: Option<Liveness> = None;
        for call in instances(rule, &self.filler, query.places) {
            let with = self.policy.resolve(&call, query);
            if with.rule == Some(id) && with.matches == [id] {
                return Liveness::Live;
            }
            // A rule that spells out a chain can carry it past the checks on paths.
            let is_spelt_out =
                rule.is_allow() && rule.command().is_some_and(|pattern| pattern.bare() == call.subject());
            let with_paths = |query| self.policy.resolve(&call, Query { checks_paths: true, ..query }).verdict;
            if is_spelt_out && with_paths(query) != with_paths(without) {
                return Liveness::Live;
            }
            let others = self.policy.resolve(&call, without);
            let here = match standing(rule, id, &call, &with) {
                _ if others.verdict != with.verdict => return Liveness::Live,
                Standing::Beside => continue,
                Standing::Unproved => return Liveness::Live,
                Standing::Never(reason) => Liveness::Unhonoured(reason),
                Standing::Settled => Liveness::Covered(deciders(&others)),
            };
            found = Some(match found {
                Some(so_far) => so_far.and(|| here),
                None => here,
            });
        }
        found.unwrap_or(Liveness::Live)
    }
}

/// What one of a rule's instances shows, given that the rule makes no difference to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// Rules decide it.
    Settled,
    /// The client acts on the rule for no call of this kind.
    Never(&'static str),
    /// It is not a call that the rule is about.
    Beside,
    /// The rule is not acted on here, but could be on a call like it.
    Unproved,
}

pub(super) fn standing(rule: &Rule, id: RuleId, call: &Call, with: &Decision) -> Standing {
    let is_outranked = with.verdict < Verdict::from(rule.behavior);
    let Some(pattern) = rule.command().filter(|_| rule.is_allow()) else {
        return match with.matches.contains(&id) {
            _ if with.rule.is_some() && with.verdict <= Verdict::from(rule.behavior) => Standing::Settled,
            true => Standing::Unproved,
            false => Standing::Beside,
        };
    };
    let command = call.subject().unwrap_or_default();
    let is_exact = pattern.form == Form::Exact;

    match with.cause {
        Cause::Rule if is_outranked || with.matches.contains(&id) => Standing::Settled,
        _ if !is_well_formed(command)
            || command.starts_with("xargs ") && !pattern.shape.head().starts_with("xargs") =>
        {
            Standing::Beside
        }
        Cause::Check(
            check @ (Check::Shell(Obstacle::Background | Obstacle::Subshell) | Check::Hazard(Hazard::Evaluates)),
        ) => Standing::Never(check.explanation()),
        Cause::Check(Check::Critical) if is_exact => Standing::Never(Check::Critical.explanation()),
        Cause::Check(check) if check != Check::Elaborate => Standing::Unproved,
        Cause::Unanalysed(_) => Standing::Unproved,
        _ if with.matches.contains(&id) => Standing::Unproved,
        // With a variable or a line end, the client matches a text of its own making.
        _ if command.contains(['$', '\n', '#']) && !is_exact => Standing::Unproved,
        _ if is_exact => Standing::Never("the client judges each side of a pipe by itself, and never the whole"),
        _ => Standing::Never("a wildcard is matched against one command at a time, without its redirections"),
    }
}

/// The rules that between them give a decision its verdict.
fn deciders(decision: &Decision) -> Vec<RuleId> {
    let parts =
        decision.parts.iter().filter(|part| decision.verdict == Verdict::Allow && part.verdict == Verdict::Allow);
    let part_rules: Vec<_> = parts.filter_map(|part| part.rule).collect();
    let mut rules = if decision.rule.is_some_and(|rule| part_rules.contains(&rule)) {
        part_rules
    } else {
        decision.rule.into_iter().collect()
    };
    rules.sort_unstable();
    rules.dedup();
    rules
}
