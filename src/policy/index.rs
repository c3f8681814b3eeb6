//! Narrows thousands of patterns to the few that could match a text.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input, packed};
use rustc_hash::FxHashMap;

use crate::rule::RuleId;

/// Later bytes rarely tell rules apart.
const HEAD_BYTES: usize = 32;
const CROWD: usize = 64;
/// Bounds how many needles can end at one place in a text.
const NEEDLE_BYTES: usize = 24;
/// As much of a needle as the vectorised search compares.
const GATE_BYTES: usize = 4;

/// A node of a trie of bytes. Node 0 is the root, and so stands for "none" in the links.
#[derive(Debug, Default)]
struct Node {
    byte: u8,
    first_child: u32,
    next_sibling: u32,
    rules: Vec<RuleId>,
}

#[derive(Debug)]
pub(super) struct Index {
    /// Rules by the text that their matches start with. The root holds those that anything could match.
    nodes: Vec<Node>,
    /// The root's children, which are many, by byte.
    first_nodes: Box<[u32; 256]>,
    /// The other rules, by a text that their matches contain.
    needles: Vec<(Box<[u8]>, Vec<RuleId>)>,
    needle_positions: FxHashMap<Box<[u8]>, usize>,
    /// Finds where the first needle could start, far faster than the automaton. It takes only so many.
    gate: OnceLock<Option<packed::Searcher>>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl Default for Index {
    fn default() -> Self {
        let (needles, needle_positions, gate, automaton) = Default::default();
        Self {
            nodes: vec![Node::default()],
            first_nodes: Box::new([0; 256]),
            needles,
            needle_positions,
            gate,
            automaton,
        }
    }
}

impl Index {
    /// Every match of the rule starts with `head`, spacing aside, and contains `needle`. Either may be empty.
    pub fn insert(&mut self, id: RuleId, head: &str, needle: &str) {
        let node = key(head).fold(0, |node, byte| self.child(node, byte).unwrap_or_else(|| self.add_child(node, byte)));
        // Where many rules start alike, what they contain tells them apart.
        if needle.is_empty() || node != 0 && self.nodes[node].rules.len() < CROWD {
            return self.nodes[node].rules.push(id);
        }
        let needle = &needle.as_bytes()[..needle.len().min(NEEDLE_BYTES)];
        let position = *self.needle_positions.entry(needle.into()).or_insert_with(|| {
            self.needles.push((needle.into(), Vec::new()));
            self.needles.len() - 1
        });
        self.needles[position].1.push(id);
    }

    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        let mut child =
            if node == 0 { self.first_nodes[usize::from(byte)] } else { self.nodes[node].first_child } as usize;
        while child != 0 && self.nodes[child].byte != byte {
            child = self.nodes[child].next_sibling as usize;
        }
        (child != 0).then_some(child)
    }

    fn add_child(&mut self, node: usize, byte: u8) -> usize {
        let child = self.nodes.len();
        let link = if node == 0 { &mut self.first_nodes[usize::from(byte)] } else { &mut self.nodes[node].first_child };
        let next_sibling = std::mem::replace(link, child as u32);
        self.nodes.push(Node { byte, next_sibling, ..Node::default() });
        child
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1 && self.nodes[0].rules.is_empty() && self.needles.is_empty()
    }

    /// The rules that could match and were filed by their start, as those without a needle are.
    pub fn anchored(&self, text: &str) -> Vec<RuleId> {
        let mut found = Vec::new();
        let mut key = key(text);
        let mut node = 0;
        loop {
            if !self.nodes[node].rules.is_empty() {
                found.extend_from_slice(&self.nodes[node].rules);
            }
            let Some(child) = key.next().and_then(|byte| self.child(node, byte)) else { return found };
            node = child;
        }
    }

    /// The rules that could match, each once.
    pub fn candidates(&self, text: &str) -> Vec<RuleId> {
        let mut found = self.anchored(text);
        let start = match self.needles.is_empty() {
            true => None,
            false => self.gate().map_or(Some(0), |gate| Some(gate.find(text)?.start())),
        };
        let Some(start) = start else { return found };
        let build =
            || AhoCorasick::builder().prefilter(false).build(self.needles.iter().map(|(needle, _)| needle)).ok();
        let mut positions: Vec<_> = match self.automaton.get_or_init(build) {
            Some(automaton) => automaton
                .find_overlapping_iter(Input::new(text).range(start..))
                .map(|hit| hit.pattern().as_usize())
                .collect(),
            None => (0..self.needles.len()).collect(),
        };
        positions.sort_unstable();
        positions.dedup();
        found.extend(positions.into_iter().flat_map(|position| &self.needles[position].1));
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

/// Spacing is left out, as most patterns do not mind it.
fn key(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !matches!(byte, b' ' | b'\t')).take(HEAD_BYTES)
}
