//! Text in which `*` stands for any run of characters.

use crate::scan;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wildcard {
    /// Runs of plain text, with a star between each two. Never empty.
    chunks: Vec<String>,
}

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        Self { chunks: pattern.split('*').map(str::to_owned).collect() }
    }

    /// Like [`Wildcard::new`], but `\*` is a star and `\\` a backslash.
    pub fn with_escapes(pattern: &str) -> Self {
        let mut chunks = Vec::new();
        let mut chunk = String::with_capacity(pattern.len());
        let mut chars = pattern.chars().peekable();
        while let Some(char) = chars.next() {
            match char {
                '*' => chunks.push(std::mem::take(&mut chunk)),
                '\\' => chunk.push(chars.next_if(|next| matches!(next, '*' | '\\')).unwrap_or('\\')),
                _ => chunk.push(char),
            }
        }
        chunks.push(chunk);
        Self { chunks }
    }

    pub fn exact(text: &str) -> Self {
        Self { chunks: vec![text.to_owned()] }
    }

    pub fn starting_with(text: &str) -> Self {
        Self { chunks: vec![text.to_owned(), String::new()] }
    }

    pub fn chunks(&self) -> &[String] {
        &self.chunks
    }

    pub fn stars(&self) -> usize {
        self.chunks.len() - 1
    }

    /// The text that every match starts with.
    pub fn head(&self) -> &str {
        &self.chunks[0]
    }

    /// The longest text that every match contains after a star.
    pub fn longest_later_chunk(&self) -> &str {
        self.chunks[1..].iter().max_by_key(|chunk| chunk.len()).map_or("", String::as_str)
    }

    /// Taking each chunk at its first place never loses a match, so there is no backtracking.
    pub fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.chunks.as_slice() else { return text == self.head() };
        // Comparing with an empty `String` costs more than with a long one: `memcmp` stalls on its dangling pointer.
        let rest = if first.is_empty() { Some(text) } else { text.strip_prefix(first.as_str()) };
        let inner = if last.is_empty() { rest } else { rest.and_then(|rest| rest.strip_suffix(last.as_str())) };
        inner.is_some_and(|inner| {
            middle.iter().try_fold(inner, |rest, chunk| Some(&rest[find(rest, chunk)? + chunk.len()..])).is_some()
        })
    }

    /// A text that matches: each star, counted from 0, is replaced by what `filler` gives for it.
    pub fn fill<S: AsRef<str>>(&self, mut filler: impl FnMut(usize) -> S) -> String {
        let mut text = self.head().to_owned();
        for (star, chunk) in self.chunks[1..].iter().enumerate() {
            text.push_str(filler(star).as_ref());
            text.push_str(chunk);
        }
        text
    }
}

/// A chunk is mostly found where its two ends first are, which is quicker than to set up a proper search.
fn find(text: &str, chunk: &str) -> Option<usize> {
    let start = scan::position_of_ends(text, chunk)?;
    let (rest, chunk) = (&text.as_bytes()[start..], chunk.as_bytes());
    Some(start + if rest.starts_with(chunk) { 0 } else { memchr::memmem::find(rest, chunk)? })
}
