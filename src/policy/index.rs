//! Narrows thousands of patterns to the few that could match a text.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input, packed};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::rule::RuleId;

/// Seldom more than a few, which then need no allocation.
pub type RuleIds = SmallVec<[RuleId; 8]>;

/// Later bytes rarely tell rules apart.
const HEAD_BYTES: usize = 32;
/// Past this many rules with one start, further ones are filed by their needle.
const CROWD: usize = 64;
/// Bounds how many needles can end at one place in a text.
const NEEDLE_BYTES: usize = 24;
/// As much of a needle as the vectorised search compares.
const GATE_BYTES: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The rules that any text could match.
    unfiled: Vec<RuleId>,
    /// Rules by the hash of the text that their matches start with. Each start of such a text has an entry too, so a
    /// search ends at the first that is missing. A collision only adds candidates.
    heads: FxHashMap<u64, Vec<RuleId>>,
    /// The other rules, by a text that their matches contain.
    needles: Vec<(Box<[u8]>, Vec<RuleId>)>,
    needle_positions: FxHashMap<Box<[u8]>, usize>,
    /// Finds where the first needle could start, far faster than the automaton. It takes only so many.
    gate: OnceLock<Option<packed::Searcher>>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl Index {
    /// Every match of the rule starts with `head`, spacing aside, and contains `needle`. Either may be empty.
    pub fn insert(&mut self, id: RuleId, head: &str, needle: &str) {
        let mut filed = None;
        for start in starts(head) {
            filed = Some(self.heads.entry(start).or_default());
        }
        match filed {
            None if needle.is_empty() => return self.unfiled.push(id),
            Some(rules) if needle.is_empty() || rules.len() < CROWD => return rules.push(id),
            _ => {}
        }
        let needle = &needle.as_bytes()[..needle.len().min(NEEDLE_BYTES)];
        let position = *self.needle_positions.entry(needle.into()).or_insert_with(|| {
            self.needles.push((needle.into(), Vec::new()));
            self.needles.len() - 1
        });
        self.needles[position].1.push(id);
    }

    pub fn is_empty(&self) -> bool {
        self.unfiled.is_empty() && self.heads.is_empty() && self.needles.is_empty()
    }

    /// The rules that could match, each once.
    pub fn candidates(&self, text: &str) -> RuleIds {
        let mut found = RuleIds::new();
        let by_start = starts(text).map_while(|start| self.heads.get(&start)).chain([&self.unfiled]);
        by_start.flatten().for_each(|&id| found.push(id));
        let start = match self.needles.is_empty() {
            true => None,
            false => self.gate().map_or(Some(0), |gate| Some(gate.find(text)?.start())),
        };
        let Some(start) = start else { return found };
        let build =
            || AhoCorasick::builder().prefilter(false).build(self.needles.iter().map(|(needle, _)| needle)).ok();
        let mut positions: SmallVec<[usize; 8]> = match self.automaton.get_or_init(build) {
            Some(automaton) => automaton
                .find_overlapping_iter(Input::new(text).range(start..))
                .map(|hit| hit.pattern().as_usize())
                .collect(),
            None => (0..self.needles.len()).collect(),
        };
        positions.sort_unstable();
        positions.dedup();
        found.extend(positions.into_iter().flat_map(|position| &self.needles[position].1).copied());
        found
    }

    fn gate(&self) -> Option<&packed::Searcher> {
        let build = || {
            let mut starts: Vec<_> =
                self.needles.iter().map(|(needle, _)| &needle[..needle.len().min(GATE_BYTES)]).collect();
            starts.sort_unstable();
            starts.dedup();
            packed::Searcher::new(starts)
        };
        self.gate.get_or_init(build).as_ref()
    }
}

/// The hashes of a text's first byte, its first two, and so on. Spacing is left out, as most patterns do not mind it.
fn starts(text: &str) -> impl Iterator<Item = u64> {
    text.bytes().filter(|byte| !matches!(byte, b' ' | b'\t')).take(HEAD_BYTES).scan(1, |hash: &mut u64, byte| {
        *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        Some(*hash)
    })
}
