//! Patterns of Bash and PowerShell rules.

use std::borrow::Cow;

use super::wildcard::Wildcard;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// No star: that text alone.
    Exact,
    /// Ends in `:*`: whole words, then anything. Stars before the `:*` are plain text.
    Prefix,
    Glob,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandPattern {
    pub form: Form,
    pub shape: Wildcard,
    /// Whether the command also matches with no arguments, as `ls` does under `ls *`.
    optional_tail: bool,
}

impl CommandPattern {
    pub fn new(pattern: &str) -> Self {
        // The client's test for `:*` does not cross a line end.
        if let Some(prefix) = pattern.strip_suffix(":*").filter(|prefix| !prefix.contains('\n')) {
            let shape = Wildcard::starting_with(&format!("{} ", collapse(prefix)));
            return Self { form: Form::Prefix, shape, optional_tail: true };
        }
        let shape = Wildcard::with_escapes(&collapse(pattern.trim()));
        match shape.chunks() {
            [_] => Self { form: Form::Exact, shape: Wildcard::exact(pattern), optional_tail: false },
            [head, tail] if head.ends_with(' ') && tail.is_empty() => {
                Self { form: Form::Glob, shape, optional_tail: true }
            }
            _ => Self { form: Form::Glob, shape, optional_tail: false },
        }
    }

    /// The one match that has nothing in place of a star.
    pub fn bare(&self) -> Option<&str> {
        match self.form {
            Form::Exact => Some(self.shape.head()),
            _ => self.shape.head().strip_suffix(' ').filter(|_| self.optional_tail),
        }
    }

    /// `collapsed` is [`collapse`] of `text`; only an exact pattern minds the spacing.
    pub fn matches(&self, text: &str, collapsed: &str) -> bool {
        match self.form {
            Form::Exact => self.shape.head() == text,
            _ => self.shape.matches(collapsed) || self.bare() == Some(collapsed),
        }
    }
}

/// Whether there is a tab, or two spaces in a row.
pub fn is_spaced_oddly(text: &str) -> bool {
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    // `fold`, not `any`: without an early exit the compiler vectorises the scan.
    pairs.fold(0_u8, |seen, (&a, &b)| seen | u8::from((a == b' ') & (b == b' ') | (a == b'\t'))) != 0
        || text.ends_with('\t')
}

/// Turns each run of spaces and tabs into one space.
pub fn collapse(text: &str) -> Cow<'_, str> {
    if !is_spaced_oddly(text) {
        return Cow::Borrowed(text);
    }
    // Each byte is written, and then kept or not, as a branch on every space would be mispredicted.
    let mut collapsed = vec![0; text.len()];
    let (mut length, mut follows_space) = (0, false);
    for byte in text.bytes() {
        let is_space = (byte == b' ') | (byte == b'\t');
        collapsed[length] = if is_space { b' ' } else { byte };
        length += usize::from(!(is_space & follows_space));
        follows_space = is_space;
    }
    collapsed.truncate(length);
    Cow::Owned(String::from_utf8(collapsed).expect("only spaces were taken out"))
}
