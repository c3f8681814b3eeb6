//! Looks a word up in a short list.

pub trait Table {
    fn lists(&self, word: &str) -> bool;
}

impl Table for [&str] {
    /// Like `contains`, but nearly every entry is ruled out without a call to compare memory.
    #[inline]
    fn lists(&self, word: &str) -> bool {
        let ends = |text: &str| (text.len(), text.as_bytes().first().copied(), text.as_bytes().last().copied());
        let wanted = ends(word);
        self.iter().any(|entry| ends(entry) == wanted && *entry == word)
    }
}
