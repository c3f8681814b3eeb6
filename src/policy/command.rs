//! Decides a Bash command: the order in which rules and built-in checks have their say.

use super::command_forms::has_too_many_wrappers;
use super::command_paths::gravity;
use super::decision::Ruling;
use super::moves::{Moves, is_left_out};
use super::{Approval, Cause, Check, Detail, Found, Judge, Parsed, PartDecision};
use crate::client::file_commands::{self, ACCEPTED_EDITS};
use crate::client::modes::Mode;
use crate::client::tools::ToolKind;
use crate::client::wrappers::{checked_command, plainly_wrapped};
use crate::client::{hazards, interpreters, read_only};
use crate::pattern::command::is_spaced_oddly;
use crate::rule::{Behavior, Rule, RuleId};
use crate::shell::{self, Given, Obstacle, Part, Script, Word};

/// The first of each kind of finding over a command's parts.
#[derive(Default)]
struct Findings {
    denial: Option<Ruling>,
    question: Option<Ruling>,
    /// The gravest path check that failed.
    objection: Option<Ruling>,
    hazard: Option<Ruling>,
    /// A part that nothing approves.
    unapproved: Option<Ruling>,
    /// A part that a rule approves.
    grant: Option<Ruling>,
    approval: Option<Approval>,
    /// How many parts are not approved, and whether the last of them only lacks a rule and changes no file.
    stopped: usize,
    is_merely_unruled: bool,
    /// To the client, that such a part would change a file is a failed check.
    has_unapproved_writer: bool,
    /// Whether a side of a pipe, which is judged as a command of its own, would run and has an `&`.
    side_runs_in_background: bool,
    /// Whether only the verdict is wanted, and no approval of a further part can change it.
    is_past_approval: bool,
}

impl Judge<'_> {
    pub(super) fn command(&mut self, parsed: &Parsed, mut whole_tool: Found) -> Ruling {
        if parsed.call.kind() == ToolKind::Monitor {
            let mut bash = self.policy.whole_tool_rules("Bash");
            bash.retain(|&mut id| self.policy.rules[id].behavior != Behavior::Allow);
            whole_tool = whole_tool.and(self.record(bash));
        }
        let (text, parsed) = (parsed.command, parsed.script.as_ref());
        let is_broken = parsed.is_some_and(|script| script.obstacle == Some(Obstacle::Syntax));
        let completion = is_broken.then(|| shell::complete(text)).flatten();
        let completed = completion.as_ref().map(|it| Script::parse_completed(it, &self.query.places.home));
        let parsed = completed.as_ref().map_or(parsed, |completed| completed.as_ref().ok());
        let Some(script) = parsed.filter(|script| !script.parts.iter().any(has_too_many_wrappers)) else {
            return whole_tool
                .deny
                .map_or(Cause::Unanalysed("the command is too long or too deeply nested").into(), Ruling::rule);
        };
        let has_loose_edge =
            |word: &Word| word.text().is_empty() || word.text().starts_with(' ') || word.text().ends_with(' ');
        self.is_spaced_oddly = is_spaced_oddly(text)
            || script.obstacle.is_some()
            || script.parts.iter().flat_map(|part| &part.words).any(has_loose_edge);
        let mut findings = Findings::default();
        let mut moves = Moves::new(text, script, self.query.places);
        for parts in script.parts.chunk_by(|one, next| script.side_of(one) == script.side_of(next)) {
            // An exact rule for all that stands between two pipes approves each command in it.
            let exact = script.side_of(&parts[0]).map(|side| self.side_of_pipe(script.piped[side])).unwrap_or_default();
            let stopped = findings.stopped;
            for part in parts {
                findings.is_past_approval = findings.is_past_approval || self.is_past_approval(text, script, &findings);
                self.part(part, script, exact, &mut moves, &mut findings);
                if self.query.detail == Detail::Verdict
                    && let Some(denial) = findings.denial.take()
                {
                    return whole_tool.deny.map_or(denial, Ruling::rule);
                }
            }
            findings.side_runs_in_background |=
                script.has_pipe && findings.stopped == stopped && parts.iter().any(|part| part.is_background);
        }
        self.paths_under_pwd(text, &mut findings);
        let unrestricted = self.unrestricted(text, script, &mut findings);

        let spelt_out = self.whole_restrictions(text, script, true).deny;
        if let Some(denial) = whole_tool.deny.map(Ruling::rule).or(findings.denial).or(spelt_out.map(Ruling::rule)) {
            return denial;
        }
        // The client tries wildcards against the command as a whole only when a check is about to prompt, or a pipe
        // is and no ask rule says so.
        let is_checked = findings.has_unapproved_writer
            || matches!(unrestricted.cause, Cause::Check(check) if !matches!(check, Check::Elaborate | Check::Suspended));
        let is_stopped = matches!(unrestricted.cause, Cause::NoRule | Cause::Check(Check::Suspended));
        let is_tried =
            if script.has_pipe { (is_checked || is_stopped) && findings.question.is_none() } else { is_checked };
        let whole = match is_tried || script.is_opaque() {
            true => self.whole_restrictions(text, script, false),
            false => Found::default(),
        };
        if let Some(restriction) =
            whole.deny.or(whole_tool.ask).map(Ruling::rule).or(findings.question).or(whole.ask.map(Ruling::rule))
        {
            return restriction;
        }
        let runs_anyway = whole_tool.allow.is_some() || self.is_mode(Mode::BypassPermissions);
        let is_murky =
            is_broken && completion.is_none() || text.contains("\\`") && script.is_opaque() && !script.has_heredoc;
        if runs_anyway && is_murky && self.could_hide_restriction(text) {
            return Cause::Unanalysed("a deny or ask rule may match a command that could not be told apart").into();
        }
        match (whole_tool.allow, whole_tool.suspended) {
            _ if gravity(&unrestricted) > 0 => unrestricted,
            (Some(rule), _) if unrestricted.rule.is_none_or(|other| rule < other) => Ruling::rule(rule),
            (None, Some(_)) if unrestricted.cause == Cause::NoRule => Ruling::check(Check::Suspended),
            _ => unrestricted,
        }
    }

    /// The client checks the paths of a command once more, with `$PWD` filled in.
    fn paths_under_pwd(&mut self, text: &str, findings: &mut Findings) {
        let places = self.query.places;
        let given = Given { home: &places.home, pwd: Some(&places.cwd) };
        let Some(Ok(script)) = text.contains("$PWD").then(|| Script::parse_with(text, given)) else { return };
        let mut moves = Moves::new(text, &script, places);
        if moves.leaves {
            // Whether the client still knows the folder then depends on much else.
            return;
        }
        for part in &script.parts {
            let paths = self.paths(part, &script, &mut moves);
            keep_first(&mut findings.denial, paths.denial);
            keep_first(&mut findings.objection, paths.objection);
        }
    }

    /// Nothing approves a single part of a command that the client has given up on. And once a part lacks a rule,
    /// the others, but for writers, count only under a rule that spells out the whole.
    fn is_past_approval(&self, text: &str, script: &Script, findings: &Findings) -> bool {
        self.query.detail == Detail::Verdict
            && (script.is_opaque()
                || script.obstacle.is_none()
                    && findings.unapproved.as_ref().is_some_and(|noted| noted.cause == Cause::NoRule)
                    && self.policy.index.naming(text).is_empty())
    }

    /// The exact rules for one side of a pipe, from which the client has taken any redirection to a file.
    fn side_of_pipe(&mut self, side: &str) -> Found {
        if side.ends_with("/dev/null") { Found::default() } else { self.spelt_out(Rule::is_allow, side) }
    }

    /// What becomes of the command if no deny, ask or bare rule matches.
    fn unrestricted(&mut self, text: &str, script: &Script, findings: &mut Findings) -> Ruling {
        let obstacle =
            script.obstacle.filter(|it| *it != Obstacle::Background).map(|it| Ruling::check(Check::Shell(it)));
        let hazard = findings.hazard.take();
        // Code could read anything.
        let is_blocked = self.policy.context.switches.block_reads_outside
            && (script.is_opaque()
                || script.parts.iter().any(|part| interpreters::runs_inline_code(checked_command(part.command()))));
        let exact = self.exact_rule(text, script, findings, hazard.is_some()).filter(|_| !is_blocked);
        let side_runs_in_background = findings.side_runs_in_background && !script.is_opaque();
        let is_outranked = exact.is_some() || side_runs_in_background;
        if let Some(objection) = findings.objection.take().filter(|objection| !is_outranked || gravity(objection) > 0) {
            // A subshell is stopped before its paths are looked at.
            let is_preempted =
                script.obstacle == Some(Obstacle::Subshell) && objection.cause == Cause::Check(Check::Protected);
            return obstacle.filter(|_| is_preempted).unwrap_or(objection);
        }
        if is_blocked {
            return Ruling::check(Check::BlockedOutside);
        }
        if exact.is_some() && !script.is_opaque() && findings.stopped > 1 {
            findings.question = None;
        }
        let approved = || match script.parts.first() {
            // Nothing is left for a rule to approve.
            Some(cd)
                if script.is_elaborate
                    && is_left_out(cd, self.query.places)
                    && script.outline.iter().all(|piece| [cd.text, ";", "&&", "||"].contains(piece)) =>
            {
                Ruling::check(Check::Elaborate)
            }
            _ => findings.grant.take().unwrap_or(Ruling::built_in(findings.approval.unwrap_or(Approval::RunsNothing))),
        };
        let ruling =
            exact.map(Ruling::rule).or(obstacle).or(hazard).or(findings.unapproved.take()).unwrap_or_else(approved);
        // This check comes last, and only to a command that would have run.
        let would_run = matches!(ruling.cause, Cause::Rule | Cause::BuiltIn(_) | Cause::Check(Check::Elaborate));
        if would_run && script.has_background || side_runs_in_background {
            Ruling::check(Check::Shell(Obstacle::Background))
        } else {
            ruling
        }
    }

    /// The allow rule that spells out the whole command, if the client honours it.
    fn exact_rule(&mut self, text: &str, script: &Script, findings: &Findings, has_hazard: bool) -> Option<RuleId> {
        let rule = match script.obstacle {
            Some(
                Obstacle::TooLong
                | Obstacle::Subshell
                | Obstacle::NestedPipe
                | Obstacle::SplitPipe
                | Obstacle::PipedAssignment,
            ) => None,
            _ if text.ends_with("&&") || text.ends_with('|') => None,
            Some(_) => return self.exact_allow(text).allow,
            // The sides of a pipe are judged as commands of their own.
            None if script.has_pipe => None,
            None if has_hazard => self.exact_allow(text).allow,
            None => self.spelt_out(Rule::is_allow, text).allow,
        };
        let is_about_folders = |objection: &Ruling| {
            matches!(objection.cause, Cause::Check(Check::SeveralFolderChanges | Check::GitElsewhere))
        };
        // A part that a check stops has the last word only if it is the one part that is not approved.
        let prevails = findings.stopped != 1 || findings.is_merely_unruled;
        rule.filter(|_| prevails && !findings.objection.as_ref().is_some_and(is_about_folders))
    }

    /// The client finds commands in broken syntax and nested backticks that our parser does not.
    fn could_hide_restriction(&self, text: &str) -> bool {
        let starts = text.match_indices([';', '&', '|', '(', '\n', '`']).map(|(at, _)| text[at + 1..].trim_start());
        starts.chain([text]).any(|rest| {
            let command = rest[..rest.floor_char_boundary(200)]
                .split([';', '&', '|', ')', '\n', '`', '\\'])
                .next()
                .unwrap_or_default()
                .trim();
            let matches =
                |id: RuleId| self.policy.rules[id].command().is_some_and(|pattern| pattern.matches(command, command));
            self.policy
                .index
                .restricting
                .candidates(command)
                .into_iter()
                .any(|id| !(self.query.ignores)(id) && matches(id))
        })
    }

    fn part(&mut self, part: &Part, script: &Script, piped: Found, moves: &mut Moves, findings: &mut Findings) {
        let is_unnamed = script.parts.len() == 1 || self.query.detail == Detail::Verdict;
        let about_part = |ruling: Ruling| if is_unnamed { ruling } else { ruling.about(part.text) };
        let restrictions = self.restrictions(part, script);
        let paths = self.paths(part, script, moves);
        let is_writer = || file_commands::is_writer(checked_command(part.command()));
        let is_moot = findings.is_past_approval && !is_writer();
        let (grants, unwrapped) = if is_moot { Default::default() } else { self.grants(part) };
        let grants = grants.and(piped);
        let hazard = (!is_moot || !script.is_opaque())
            .then(|| hazards::hazard(part.command()))
            .flatten()
            .map(|hazard| about_part(Ruling::check(Check::Hazard(hazard))));
        let approval = match grants.allow {
            Some(rule) => Ruling::rule(rule),
            None if is_moot => Cause::NoRule.into(),
            None => match self.built_in(part, script) {
                Cause::BuiltIn(_) if let Some(rule) = paths.grant => Ruling::rule(rule),
                cause => grants.ruling(cause),
            },
        };
        let denial = restrictions.deny.map(|rule| about_part(Ruling::rule(rule))).or(paths.denial);
        let question = restrictions.ask.map(|rule| about_part(Ruling::rule(rule)));
        if self.query.detail == Detail::Parts {
            let ruling =
                [&denial, &question, &paths.objection, &hazard].into_iter().flatten().next().unwrap_or(&approval);
            let (verdict, rule, cause) = (ruling.verdict(self.policy), ruling.rule, ruling.cause);
            let subject = ruling.subject.clone().filter(|subject| subject != part.text);
            self.parts.push(PartDecision {
                text: part.text.to_owned(),
                unwrapped: unwrapped.into_owned(),
                verdict,
                rule,
                cause,
                needs_rule: !matches!(approval.cause, Cause::Rule | Cause::BuiltIn(_)),
                subject,
            });
        }

        let is_checked = question.is_some() || paths.objection.is_some();
        if is_checked || !matches!(approval.cause, Cause::Rule | Cause::BuiltIn(_) | Cause::Check(Check::Elaborate)) {
            let is_writer = is_writer();
            findings.stopped += 1;
            findings.is_merely_unruled = !is_checked && !is_writer;
            findings.has_unapproved_writer |= is_writer;
        }
        keep_first(&mut findings.denial, denial);
        keep_first(&mut findings.question, question);
        keep_first(&mut findings.hazard, hazard.map(|hazard| Ruling { overridden: grants.allow, ..hazard }));
        if let Some(objection) = paths.objection
            && findings.objection.as_ref().is_none_or(|noted| gravity(&objection) > gravity(noted))
        {
            findings.objection = Some(Ruling { overridden: grants.allow, ..objection });
        }
        match approval.cause {
            // A Bash rule says more about the command than a path rule does.
            Cause::Rule
                if findings.grant.as_ref().is_none_or(|noted| grants.allow.is_some() && self.is_path_grant(noted)) =>
            {
                findings.grant = Some(approval);
            }
            Cause::Rule => {}
            Cause::BuiltIn(kind) if findings.approval != Some(Approval::AcceptedEdit) => findings.approval = Some(kind),
            Cause::BuiltIn(_) => {}
            _ if findings
                .unapproved
                .as_ref()
                .is_none_or(|noted| noted.cause != Cause::NoRule && approval.cause == Cause::NoRule) =>
            {
                findings.unapproved = Some(about_part(approval));
            }
            _ => {}
        }
    }

    fn is_path_grant(&self, ruling: &Ruling) -> bool {
        ruling.rule.is_some_and(|id| self.policy.rules[id].path().is_some())
    }

    /// Whether the client runs a part without a rule.
    fn built_in(&self, part: &Part, script: &Script) -> Cause {
        let words = read_only::unwrapped(part.command());
        let is_edit = || match plainly_wrapped(part.command()).split_first() {
            Some((sed, arguments)) if sed.text() == "sed" => {
                read_only::sed_substitutes(arguments) || read_only::sed_prints_lines(arguments)
            }
            other => other.is_some_and(|(program, _)| ACCEPTED_EDITS.lists(program.text())),
        };
        let approval = if is_left_out(part, self.query.places) {
            return Cause::BuiltIn(Approval::ReadOnly);
        } else if part.assignments > 0 {
            return Cause::NoRule;
        } else if read_only::is_read_only(words) && !self.reads_blindly(words) {
            Approval::ReadOnly
        } else if self.accepts_edits() && is_edit() {
            Approval::AcceptedEdit
        } else {
            return Cause::NoRule;
        };
        if script.is_elaborate { Cause::Check(Check::Elaborate) } else { Cause::BuiltIn(approval) }
    }
}

fn keep_first(noted: &mut Option<Ruling>, found: Option<Ruling>) {
    if let Some(found) = found {
        noted.get_or_insert(found);
    }
}
