//! Works out what a word says, as far as the client can before the command runs.

use std::borrow::Cow;

use shuck_ast as ast;
use shuck_ast::{WordPart, WordPartNode};

use super::bindings::Binding;
use super::compounds::is_odd_list;
use super::expansions::Setting;
use super::literals::plain_word;
use super::messages::HIDDEN_MESSAGE;
use super::statements::Walker;
use super::{Obstacle, Word};
use crate::client::arguments::is_number;
use crate::client::variables;

/// The least literal text that must stand beside a value that is only known when the command runs.
const LITERAL_BESIDE_RUNTIME: usize = 2;

fn names_current_folder(piece: &str) -> bool {
    let inner = |open, close| piece.strip_prefix(open)?.strip_suffix(close).map(str::trim);
    matches!(piece, "$PWD" | "${PWD}") || inner("$(", ")").or(inner("`", "`")) == Some("pwd")
}

/// A word while it is being read.
#[derive(Default)]
pub(super) struct Reading<'a> {
    pub value: Cow<'a, str>,
    pub is_glob: bool,
    is_runtime: bool,
    /// Whether it has an unquoted `{`.
    pub has_brace: bool,
    pub literal_chars: usize,
}

impl<'a> Walker<'a, '_> {
    #[inline]
    pub(super) fn word(&mut self, word: &ast::Word) -> Word<'a> {
        let raw = self.slice(word.span);
        plain_word(raw).unwrap_or_else(|| self.special_word(word, raw))
    }

    fn special_word(&mut self, word: &ast::Word, raw: &'a str) -> Word<'a> {
        let mut reading = Reading::default();
        let setting = if self.setting == Setting::Word && word.has_active_brace_expansion() {
            Setting::Text
        } else {
            self.setting
        };
        self.within(setting, |walker| word.parts.iter().for_each(|part| walker.piece(part, false, &mut reading)));
        self.braces(raw, reading.has_brace, word.parts.len() > 1);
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
                self.deeper(raw, |walker| walker.sum(expression_word_ast));
                Some(Obstacle::Substitution)
            }
            expansion => {
                self.deeper(raw, |walker| walker.expansion(expansion));
                Some(Obstacle::Variable)
            }
        };
        obstacle.into_iter().for_each(|obstacle| self.note(obstacle));
        self.script.is_elaborate = true;
        reading.is_runtime = true;
        reading.value += raw;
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
}
