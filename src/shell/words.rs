//! Works out what a word says, as far as the client can before the command runs.

use std::borrow::Cow;

use shuck_ast as ast;
use shuck_ast::{WordPart, WordPartNode};

use super::bindings::Binding;
use super::compounds::is_odd_list;
use super::expansions::Setting;
use super::messages::HIDDEN_MESSAGE;
use super::statements::Walker;
use super::{Obstacle, Word};
use crate::client::arguments::is_number;
use crate::client::variables;
use crate::scan;
use crate::source::offset_in;

/// The least literal text that must stand beside a value that is only known when the command runs.
const LITERAL_BESIDE_RUNTIME: usize = 2;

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

/// The kinds of byte in a text in which each means nothing but itself.
fn plain_kinds(text: &str) -> Option<u8> {
    let add = |kinds: u8, byte: u8| Some(kinds | KINDS[usize::from(byte)]).filter(|kinds| *kinds < SPECIAL);
    let is_joining = |(at, _): (usize, &str)| text[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
    text.bytes().try_fold(0, add).filter(|kinds| kinds & EQUALS == 0 || text.match_indices('=').all(is_joining))
}

fn names_current_folder(piece: &str) -> bool {
    let inner = |open, close| piece.strip_prefix(open)?.strip_suffix(close).map(str::trim);
    matches!(piece, "$PWD" | "${PWD}") || inner("$(", ")").or(inner("`", "`")) == Some("pwd")
}

/// A word while it is being read.
#[derive(Default)]
struct Reading<'a> {
    value: Cow<'a, str>,
    is_glob: bool,
    is_runtime: bool,
    /// Whether it has an unquoted `{`.
    has_brace: bool,
    literal_chars: usize,
}

impl<'a> Walker<'a, '_> {
    #[inline]
    pub(super) fn word(&mut self, word: &ast::Word) -> Word<'a> {
        let raw = self.slice(word.span);
        match plain_kinds(raw) {
            Some(kinds) => {
                Word { may_have_slash: kinds & SLASH != 0, may_have_equals: kinds & EQUALS != 0, ..Word::plain(raw) }
            }
            None => self.special_word(word, raw),
        }
    }

    fn special_word(&mut self, word: &ast::Word, raw: &'a str) -> Word<'a> {
        let mut reading = Reading::default();
        let setting = if self.setting == Setting::Word && word.has_active_brace_expansion() {
            Setting::Text
        } else {
            self.setting
        };
        self.within(setting, |walker| word.parts.iter().for_each(|part| walker.piece(part, false, &mut reading)));
        if reading.has_brace && self.setting != Setting::Unread {
            self.note_braces(raw);
        }
        if reading.is_runtime && reading.value.starts_with('-') {
            self.note(Obstacle::Variable);
        }
        let newlines = if self.has_line_end { memchr::memchr_iter(b'\n', raw.as_bytes()).count() } else { 0 };
        self.quoted_newlines += newlines;
        // A later line that starts with `#` could hide arguments from a check that reads by lines.
        let starts_line = |at: usize| reading.value[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        if newlines > 0 && memchr::memchr_iter(b'#', reading.value.as_bytes()).any(starts_line) {
            self.note(Obstacle::QuotedComment);
        }
        let may_vanish = reading.is_runtime
            && matches!(&word.parts[..], [only] if raw.starts_with(['$', '`']) && !matches!(only.kind, WordPart::Literal(_) | WordPart::SingleQuoted { .. } | WordPart::DoubleQuoted { .. }));
        let Reading { value, is_glob, is_runtime, .. } = reading;
        Word { value, is_glob, is_runtime, may_vanish, ..Word::plain(raw) }
    }

    /// The client does not work out whether an unquoted `{` expands: `@{u}..HEAD` is enough.
    fn note_braces(&mut self, word: &str) {
        if word.contains(',') || word.contains("..") {
            self.note(Obstacle::BraceExpansion);
        }
    }

    /// Adds the word that follows a pair of braces to it.
    pub(super) fn glue(&mut self, braces: &mut Word<'a>, rest: &Word<'a>) {
        let start = offset_in(self.source, braces.raw);
        braces.raw = self.source.get(start..start + braces.raw.len() + rest.raw.len()).unwrap_or(braces.raw);
        braces.value.to_mut().push_str(rest.text());
        braces.is_glob |= rest.is_glob;
        braces.is_runtime |= rest.is_runtime;
        self.note_braces(braces.raw);
    }

    /// The right side of an assignment, or an item of a `for`: here a lone substitution or variable may stand unquoted.
    pub(super) fn value(&mut self, word: &ast::Word) -> Word<'a> {
        let raw = self.slice(word.span);
        match &word.parts[..] {
            [part @ WordPartNode { kind: WordPart::CommandSubstitution { .. } | WordPart::Variable(_), .. }] => {
                let mut reading = Reading::default();
                self.piece(part, true, &mut reading);
                Word { value: reading.value, is_runtime: reading.is_runtime, ..Word::plain(raw) }
            }
            _ => self.word(word),
        }
    }

    /// `NAME=value` as one word. One that `stands_alone` sets the variable for later commands.
    pub(super) fn assignment(&mut self, assignment: &ast::Assignment, stands_alone: bool) -> Word<'a> {
        self.script.is_elaborate = true;
        let name = assignment.target.name.as_str();
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => self.value(word),
            ast::AssignmentValue::Compound(array) => {
                array.elements.iter().for_each(|element| drop(self.word(&element.value().word)));
                self.note(Obstacle::Assignment);
                Word::plain("")
            }
        };
        let is_evaluated = stands_alone && variables::is_evaluated(name) && !is_number(value.text());
        let has_tilde = !value.is_runtime && value.text().contains('~');
        if assignment.target.subscript.is_some() || has_tilde || name == "IFS" || is_evaluated {
            self.note(Obstacle::Assignment);
        }
        let word = Word {
            raw: self.slice(assignment.span),
            value: format!("{name}={}", value.text()).into(),
            may_have_equals: true,
            ..value
        };
        if stands_alone {
            let binding = self.binding(&word);
            self.bind(name, binding);
        }
        word
    }

    fn piece(&mut self, part: &WordPartNode, is_quoted: bool, reading: &mut Reading<'a>) {
        let raw = self.slice(part.span);
        let obstacle = match &part.kind {
            kind if !matches!(kind, WordPart::Literal(_))
                && let Some(pwd) = self.given.pwd.filter(|_| names_current_folder(raw)) =>
            {
                self.script.is_elaborate = true;
                return reading.value.to_mut().push_str(pwd);
            }
            WordPart::Literal(text) => {
                return self.literal(text.syntax_str(self.source, part.span), is_quoted, reading);
            }
            WordPart::SingleQuoted { value, dollar: false } => {
                return reading.value += self.keep(value.slice(self.source));
            }
            WordPart::DoubleQuoted { parts, dollar } => return self.double_quoted(parts, *dollar, reading),
            WordPart::SingleQuoted { .. } => Some(Obstacle::Quoting),
            WordPart::Variable(name) => return self.variable(name.as_str(), raw, is_quoted, reading),
            WordPart::CommandSubstitution { body, syntax } => {
                let has_in_backticks =
                    |pieces: &[&str]| raw.starts_with('`') && pieces.iter().any(|it| raw.contains(it));
                // The client loses its way between backticks, and with a comment there it finds no command at all.
                let is_lost = has_in_backticks(&["`#", " #", "\n#", "\\\\"]);
                if !is_lost {
                    self.substitution(body, Some(*syntax));
                }
                let is_doubtful = is_lost || has_in_backticks(&["\\$", "\\`", "<<", "$(", "| [", "& [", "; ["]);
                (!is_quoted || is_doubtful || is_odd_list(body, raw)).then_some(Obstacle::Substitution)
            }
            WordPart::ProcessSubstitution { body, .. } => {
                self.substitution(body, None);
                Some(Obstacle::Substitution)
            }
            WordPart::ArithmeticExpansion { expression, expression_word_ast, .. } => {
                self.script.is_elaborate = true;
                if !expression.slice(self.source).contains(|char: char| char.is_alphabetic() || "$`_".contains(char)) {
                    reading.is_runtime = true;
                    return reading.value += raw;
                }
                self.sum(expression_word_ast);
                Some(Obstacle::Substitution)
            }
            expansion => {
                self.expansion(expansion);
                Some(Obstacle::Variable)
            }
        };
        obstacle.into_iter().for_each(|obstacle| self.note(obstacle));
        self.script.is_elaborate = true;
        reading.is_runtime = true;
        reading.value += raw;
    }

    /// Most text in the tree is a piece of the command, and need not be copied.
    fn keep(&self, text: &str) -> Cow<'a, str> {
        let piece = self.source.get(offset_in(self.source, text)..).and_then(|rest| rest.get(..text.len()));
        piece.map_or_else(|| text.to_owned().into(), Cow::Borrowed)
    }

    fn double_quoted(&mut self, parts: &[WordPartNode], is_translated: bool, reading: &mut Reading<'a>) {
        let was_runtime = std::mem::take(&mut reading.is_runtime);
        reading.literal_chars = 0;
        for part in parts {
            match self.message(part) {
                Some(message) => {
                    let is_hidden = self.note_message(message, part, parts.len() == 1);
                    reading.is_runtime |= is_hidden;
                    reading.literal_chars += LITERAL_BESIDE_RUNTIME;
                    reading.value += if is_hidden { HIDDEN_MESSAGE } else { message };
                }
                None => self.within(Setting::Word, |walker| walker.piece(part, true, reading)),
            }
        }
        if is_translated {
            self.note(Obstacle::Quoting);
        } else if reading.is_runtime && reading.literal_chars < LITERAL_BESIDE_RUNTIME {
            let has_command = parts.iter().any(|part| matches!(part.kind, WordPart::CommandSubstitution { .. }));
            self.note(if has_command { Obstacle::Substitution } else { Obstacle::Variable });
        }
        reading.is_runtime |= was_runtime;
    }

    fn variable(&mut self, name: &str, raw: &'a str, is_quoted: bool, reading: &mut Reading<'a>) {
        self.script.is_elaborate = true;
        match self.variables.get(name) {
            Some(Binding::Literal(value))
                if self.resolves
                    && (is_quoted || !value.is_empty() && !value.contains([' ', '\t', '\n', '*', '?', '['])) =>
            {
                reading.value.to_mut().push_str(value);
                self.has_resolved = true;
                // A value that holds itself twice would double at each assignment.
                let is_runaway = reading.value.len() > crate::limits::PATH_BYTES;
                self.resolves &= !is_runaway;
                return self.note(if is_runaway { Obstacle::Variable } else { Obstacle::KnownVariable });
            }
            None if name == "HOME" => return reading.value.to_mut().push_str(self.given.home),
            Some(Binding::Runtime) if is_quoted => {}
            None if is_quoted && variables::is_quotable(name) => {}
            _ => self.note(Obstacle::Variable),
        }
        reading.is_runtime = true;
        reading.value += raw;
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

    fn literal(&mut self, text: &str, is_quoted: bool, reading: &mut Reading<'a>) {
        reading.literal_chars += text.len();
        if is_quoted {
            return self.quoted_literal(text, reading);
        }
        if plain_kinds(text).is_some() {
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
