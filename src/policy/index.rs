//! Narrows thousands of patterns to the few that could match a text.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use crate::rule::RuleId;

/// Deeper words rarely tell rules apart.
const INDEXED_WORDS: usize = 6;
/// Bounds how many needles can end at one place in a text.
const NEEDLE_BYTES: usize = 24;
/// Up to this many needles, building an automaton costs more than it saves.
const FEW_NEEDLES: usize = 2;

#[derive(Debug, Default)]
struct Node {
    rules: Vec<RuleId>,
    children: FxHashMap<Box<str>, Node>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    /// Rules by the whole words that their matches start with. The root holds those that anything could match.
    words: Node,
    /// The other rules, by a text that their matches contain.
    needle_ids: FxHashMap<Box<[u8]>, usize>,
    needle_rules: Vec<Vec<RuleId>>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl Index {
    /// Every match of the rule starts with the whole `words` and contains `needle`. Either may be empty.
    pub fn insert(&mut self, id: RuleId, words: &str, needle: &str) {
        if words.is_empty() && !needle.is_empty() {
            let needle = &needle.as_bytes()[needle.len().saturating_sub(NEEDLE_BYTES)..];
            let next = self.needle_rules.len();
            let slot = *self.needle_ids.entry(needle.into()).or_insert(next);
            self.needle_rules.resize_with(self.needle_ids.len(), Vec::new);
            self.needle_rules[slot].push(id);
        } else {
            let path = split_words(words).take(INDEXED_WORDS);
            path.fold(&mut self.words, |node, word| node.children.entry(word.into()).or_default()).rules.push(id);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.rules.is_empty() && self.words.children.is_empty() && self.needle_rules.is_empty()
    }

    /// The rules that could match, each once.
    pub fn candidates(&self, text: &str) -> Vec<RuleId> {
        let mut found = self.words.rules.clone();
        let mut node = &self.words;
        let mut words = split_words(text);
        while !node.children.is_empty()
            && let Some(child) = words.next().and_then(|word| node.children.get(word))
        {
            found.extend(&child.rules);
            node = child;
        }
        match self.automaton() {
            Some(automaton) => {
                let mut slots: Vec<_> =
                    automaton.find_overlapping_iter(text).map(|hit| hit.pattern().as_usize()).collect();
                slots.sort_unstable();
                slots.dedup();
                found.extend(slots.into_iter().flat_map(|slot| &self.needle_rules[slot]));
            }
            None => found.extend(self.needle_rules.iter().flatten()),
        }
        found
    }

    fn automaton(&self) -> Option<&AhoCorasick> {
        let build = || {
            let mut needles: Vec<_> = self.needle_ids.iter().collect();
            needles.sort_unstable_by_key(|(_, slot)| **slot);
            AhoCorasick::builder().prefilter(false).build(needles.into_iter().map(|(needle, _)| needle)).ok()
        };
        (self.needle_rules.len() > FEW_NEEDLES).then(|| self.automaton.get_or_init(build).as_ref())?
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}
