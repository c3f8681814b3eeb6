//! Gathers the words of each kind of simple command.

use shuck_ast as ast;
use shuck_ast::{BuiltinCommand, ConditionalExpr, Span};

use super::expansions::Setting;
use super::setters::is_name;
use super::statements::Walker;
use super::{Obstacle, Word};
use crate::source::offset_in;

impl<'a> Walker<'a, '_> {
    pub(super) fn condition(&mut self, expression: &ConditionalExpr, words: &mut Vec<Word<'a>>) {
        match expression {
            ConditionalExpr::Binary(binary) => {
                self.condition(&binary.left, words);
                words.push(Word::plain(self.slice(binary.op_span)));
                self.condition(&binary.right, words);
            }
            ConditionalExpr::Unary(unary) => {
                words.push(Word::plain(self.slice(unary.op_span)));
                self.condition(&unary.expr, words);
            }
            ConditionalExpr::Parenthesized(inner) => self.condition(&inner.expr, words),
            // A `$` at the end is an anchor.
            ConditionalExpr::Regex(word)
                if self.slice(word.span).strip_suffix('$').is_some_and(|it| !it.contains(['$', '`'])) =>
            {
                words.push(Word::plain(self.slice(word.span)));
            }
            ConditionalExpr::Regex(word) if !self.slice(word.span).starts_with('"') => {
                self.within(Setting::Unread, |walker| words.push(walker.word(word)));
            }
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => words.push(self.word(word)),
            ConditionalExpr::Pattern(pattern) => {
                self.pattern(pattern, Setting::Word);
                words.push(Word::plain(self.slice(pattern.span)));
            }
            ConditionalExpr::VarRef(reference) => words.push(Word::plain(self.slice(reference.span))),
        }
    }

    pub(super) fn command_words(
        &mut self,
        assignments: &[ast::Assignment],
        name: Option<&ast::Word>,
        arguments: &[ast::Word],
    ) -> Vec<Word<'a>> {
        let mut words = Vec::with_capacity(assignments.len() + 1 + arguments.len());
        words.extend(assignments.iter().map(|assignment| self.assignment(assignment, name.is_none())));
        if name.is_none() && assignments.len() > 1 {
            self.note(Obstacle::Assignment);
        }
        for word in name.into_iter().chain(arguments) {
            let word = self.argument(word, words.last());
            match words.last_mut() {
                // The parser makes two words of `{}".bak"`.
                Some(last) if last.raw.ends_with('}') && offset_in(last.raw, word.raw) == last.raw.len() => {
                    self.glue(last, &word);
                }
                _ => words.push(word),
            }
        }
        let Some((program, arguments)) = words[assignments.len()..].split_first() else { return words };
        if program.is_runtime {
            self.note(Obstacle::Variable);
        } else if program.raw != "[" && arguments.iter().any(|word| word.raw == "=") {
            self.note(Obstacle::Misread);
        } else {
            self.setter(program.raw, arguments);
        }
        words
    }

    pub(super) fn declaration(&mut self, declaration: &ast::DeclClause) -> Vec<Word<'a>> {
        let mut words: Vec<_> = declaration.assignments.iter().map(|prefix| self.assignment(prefix, false)).collect();
        words.push(Word::plain(self.slice(declaration.variant_span)));
        for operand in &declaration.operands {
            words.push(match operand {
                ast::DeclOperand::Dynamic(word) if self.slice(word.span).starts_with('$') => {
                    self.note(Obstacle::Variable);
                    self.word(word)
                }
                // The parser cuts a subscript into words at a process substitution.
                ast::DeclOperand::Dynamic(word) if words.last().is_some_and(|last| last.raw.ends_with('[')) => {
                    self.note(Obstacle::Assignment);
                    Word::plain(self.slice(word.span))
                }
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => self.word(word),
                ast::DeclOperand::Name(name) => Word::plain(self.slice(name.span)),
                ast::DeclOperand::Assignment(assignment) => {
                    let word = self.assignment(assignment, false);
                    let binding = self.binding(&word);
                    self.variables.set(assignment.target.name.as_str(), binding);
                    word
                }
            });
        }
        let may_retype = !matches!(self.slice(declaration.variant_span), "export" | "readonly");
        let is_odd = |word: &Word| match word.text() {
            flag if flag.starts_with(['-', '+']) => {
                flag.contains('T') || may_retype && flag.contains(['a', 'A', 'i', 'n', 'l', 'u', 'E', 'F'])
            }
            text => !is_name(text.split(['=', '+']).next().unwrap_or(text)),
        };
        if words.iter().any(is_odd) {
            self.note(Obstacle::Assignment);
        }
        words
    }

    pub(super) fn builtin(&mut self, builtin: &BuiltinCommand) -> (Vec<Word<'a>>, usize, Span) {
        let (name, assignments, first, rest, span) = match builtin {
            BuiltinCommand::Break(it) => ("break", &it.assignments, &it.depth, &it.extra_args, it.span),
            BuiltinCommand::Continue(it) => ("continue", &it.assignments, &it.depth, &it.extra_args, it.span),
            BuiltinCommand::Return(it) => ("return", &it.assignments, &it.code, &it.extra_args, it.span),
            BuiltinCommand::Exit(it) => ("exit", &it.assignments, &it.code, &it.extra_args, it.span),
        };
        let mut words: Vec<_> = assignments.iter().map(|prefix| self.assignment(prefix, false)).collect();
        // The tree keeps no span for the name.
        let from = assignments.last().map_or(span.start.offset(), |last| last.span.end.offset());
        let rest_of_source = self.source.get(from..).unwrap_or_default();
        words.push(Word::plain(rest_of_source.find(name).map_or(name, |at| &rest_of_source[at..at + name.len()])));
        words.extend(first.iter().chain(rest).map(|word| self.word(word)));
        (words, assignments.len(), span)
    }
}
