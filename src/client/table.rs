//! A fixed list of words that is quick to look a word up in.

use std::ops::Deref;

pub struct Table {
    words: &'static [&'static str],
    /// One bit for each word, which rules out nearly every other word without a comparison.
    marks: [u64; 8],
}

impl Table {
    pub const fn new(words: &'static [&'static str]) -> Self {
        let mut marks = [0; 8];
        let mut at = 0;
        while at < words.len() {
            let (slot, bit) = mark(words[at]);
            marks[slot] |= bit;
            at += 1;
        }
        Self { words, marks }
    }

    #[inline]
    pub fn lists(&self, word: &str) -> bool {
        let (slot, bit) = mark(word);
        self.marks[slot] & bit != 0 && lists(self.words, word)
    }
}

impl Deref for Table {
    type Target = [&'static str];

    fn deref(&self) -> &Self::Target {
        self.words
    }
}

#[inline]
const fn mark(word: &str) -> (usize, u64) {
    let hash = match word.as_bytes() {
        [first, .., last] => *first as usize * 37 + *last as usize * 7 + word.len() * 101,
        _ => 0,
    };
    (hash / 64 % 8, 1 << (hash % 64))
}

/// Like `contains`, but nearly every entry is ruled out without a call to compare memory.
#[inline]
pub fn lists(words: &[&str], word: &str) -> bool {
    let ends = |text: &str| (text.len(), text.as_bytes().first().copied(), text.as_bytes().last().copied());
    let wanted = ends(word);
    words.iter().any(|entry| ends(entry) == wanted && *entry == word)
}
