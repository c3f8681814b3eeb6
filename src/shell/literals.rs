//! Reads the text of a word that lies between its quotes and expansions.

use std::borrow::Cow;

use super::statements::Walker;
use super::words::Reading;
use super::{Obstacle, Word};
use crate::scan;
use crate::source::offset_in;

const SLASH: u8 = 1;
const EQUALS: u8 = 2;
/// A byte that may mean more than itself, to the shell or to the client.
const SPECIAL: u8 = 4;

static KINDS: [u8; 256] = {
    let mut table = [SPECIAL; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'/' => SLASH,
            b'=' => EQUALS,
            b'+'..=b'.' | b'_' | b':' | b'@' | b'%' | b'^' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => 0,
            _ => SPECIAL,
        };
        byte += 1;
    }
    table
};

/// The word, if each byte of `text` means nothing but itself.
#[inline]
pub(super) fn plain_word(text: &str) -> Option<Word<'_>> {
    let add = |kinds: u8, byte: u8| Some(kinds | KINDS[usize::from(byte)]).filter(|kinds| *kinds < SPECIAL);
    let kinds = text.bytes().try_fold(0, add)?;
    let word = Word { may_have_slash: kinds & SLASH != 0, may_have_equals: kinds & EQUALS != 0, ..Word::plain(text) };
    let is_joining = |(at, _): (usize, &str)| text[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
    (!word.may_have_equals || text.match_indices('=').all(is_joining)).then_some(word)
}

impl<'a> Walker<'a, '_> {
    /// Most text in the tree is a piece of the command, and need not be copied.
    pub(super) fn keep(&self, text: &str) -> Cow<'a, str> {
        let piece = self.source.get(offset_in(self.source, text)..).and_then(|rest| rest.get(..text.len()));
        piece.map_or_else(|| text.to_owned().into(), Cow::Borrowed)
    }

    fn quoted_literal(&mut self, text: &str, reading: &mut Reading<'a>) {
        let (mut copied, mut escaped) = (0, None);
        for at in scan::positions(text, |byte| (byte == b'\\') | (byte == b'$')) {
            match text.as_bytes()[at..] {
                _ if escaped == Some(at) => {}
                [b'\\', next @ (b'$' | b'`' | b'"' | b'\\' | b'\n'), ..] => {
                    self.script.is_elaborate |= next == b'\n';
                    let value = reading.value.to_mut();
                    value.reserve(text.len() - copied);
                    value.push_str(&text[copied..at]);
                    (copied, escaped) = (at + 1 + usize::from(next == b'\n'), Some(at + 1));
                }
                // zsh reads these as flags of an expansion.
                [b'$', b'+' | b'^' | b'=' | b'~', ..] => self.note(Obstacle::Quoting),
                [b'$', next, ..] => self.script.is_elaborate |= !matches!(next, b' ' | b'|' | b')'),
                _ => {}
            }
        }
        reading.value += self.keep(&text[copied..]);
    }

    pub(super) fn literal(&mut self, text: &str, is_quoted: bool, reading: &mut Reading<'a>) {
        reading.literal_chars += text.len();
        if is_quoted {
            return self.quoted_literal(text, reading);
        }
        if plain_word(text).is_some() {
            return reading.value += self.keep(text);
        }
        let value = reading.value.to_mut();
        value.reserve(text.len());
        let start = value.len();
        let mut chars = text.chars();
        while let Some(char) = chars.next() {
            match char {
                '\\' if let Some(escaped) = chars.next() => {
                    if matches!(escaped, '{' | '}') {
                        self.note(Obstacle::Quoting);
                    }
                    value.extend(Some(escaped).filter(|escaped| *escaped != '\n'));
                    continue;
                }
                '$' => self.note(Obstacle::Variable),
                '*' | '?' => reading.is_glob = true,
                '[' | ']' | '{' | '}' | '!' | '\u{80}'.. => {
                    reading.is_glob |= char == '[';
                    reading.has_brace |= char == '{';
                    self.script.is_elaborate = true;
                }
                '~' | '=' | '#' => {
                    self.script.is_elaborate |= !value[start..].ends_with(|last: char| last.is_ascii_alphanumeric())
                }
                _ => {}
            }
            value.push(char);
        }
    }
}
