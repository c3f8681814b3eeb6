//! Walks the statements of a parsed command and collects its parts.

use shuck_ast as ast;
use shuck_ast::{BinaryOp, Command, CompoundCommand, Span, Stmt, StmtSeq};

use super::bindings::{Binding, Bindings};
use super::expansions::Setting;
use super::screen::screen;
use super::{Given, Obstacle, Redirection, Script, Word};
use crate::client::variables;
use crate::scan;
use crate::source::offset_in;

/// Where a statement stands. The client gives a redirection after an operator to all that the operator joins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Alone,
    /// Before an operator, or after `!`.
    Leading,
    AfterPipe,
    AfterAndOr,
}

pub(super) struct Walker<'a, 'h> {
    pub source: &'a str,
    pub given: Given<'h>,
    pub script: Script<'a>,
    pub variables: Bindings,
    /// Whether variables with a known value are replaced by it, and whether any was.
    pub resolves: bool,
    pub has_resolved: bool,
    /// How many compound commands and substitutions enclose the current statement.
    pub depth: usize,
    /// Whether nothing but assignments has come so far.
    pub is_opening: bool,
    /// Whether a `!` stands before the current statement, or one around it.
    pub is_negated: bool,
    /// Newlines inside words; any other separates or continues commands.
    pub quoted_newlines: usize,
    pub has_line_end: bool,
    pub setting: Setting,
    /// How many `${` and `$((` enclose the current word.
    pub expansions: usize,
    /// Where the client takes up reading again after the here-document of the current statement.
    pub heredoc_body: Option<usize>,
    /// The client sees no command before this: once a statement with a here-document ends, it skips the rest of the line.
    pub skipped_until: usize,
}

impl<'a, 'h> Walker<'a, 'h> {
    pub fn new(source: &'a str, given: Given<'h>, resolves: bool) -> Self {
        let script = Script { parts: Vec::with_capacity(4), outline: Vec::with_capacity(8), ..Script::default() };
        let variables = Bindings::default();
        Self {
            source,
            given,
            script,
            variables,
            resolves,
            has_resolved: false,
            depth: 0,
            is_opening: true,
            is_negated: false,
            quoted_newlines: 0,
            has_line_end: scan::any(source, |byte| byte == b'\n'),
            setting: Setting::Word,
            expansions: 0,
            heredoc_body: None,
            skipped_until: 0,
        }
    }

    /// The script, and whether a variable was replaced in it.
    pub fn script(mut self, body: &StmtSeq) -> (Script<'a>, bool) {
        self.sequence(body);
        let is_unquoted = || memchr::memchr_iter(b'\n', self.source.as_bytes()).nth(self.quoted_newlines).is_some();
        self.script.is_elaborate =
            self.script.is_elaborate || self.has_line_end && is_unquoted() || self.script.outline.last() == Some(&";");
        let is_lone_assignment = matches!(self.script.outline[..], [only] if self.source.ends_with(only) && variables::is_simple_assignment(only));
        // The client knows a lone simple assignment, but not a longer script in which nothing runs.
        if self.script.parts.is_empty() && !self.script.outline.is_empty() && !is_lone_assignment {
            self.note(Obstacle::Assignment);
        }
        self.script.is_doubted |= self.has_line_end && self.source.contains("$\\\n");
        if let Some(obstacle) = screen(self.source) {
            self.note(obstacle);
        }
        (self.script, self.has_resolved)
    }

    pub fn note(&mut self, obstacle: Obstacle) {
        self.script.note(obstacle);
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.between(span, span)
    }

    fn between(&self, first: Span, last: Span) -> &'a str {
        self.source.get(first.start.offset()..last.end.offset()).unwrap_or_default()
    }

    pub fn outline(&mut self, text: &'a str) {
        if self.depth == 0 {
            self.script.outline.push(text);
        }
    }

    pub fn partless(&mut self, text: &'a str) {
        if self.depth == 0 {
            self.script.partless.push(text);
        }
    }

    pub fn sequence(&mut self, sequence: &StmtSeq) {
        self.statements(sequence, false);
    }

    /// With `are_apart`, no statement sees the variables that another sets.
    pub fn statements(&mut self, sequence: &StmtSeq, are_apart: bool) {
        self.script.is_elaborate |= !sequence.leading_comments.is_empty() || !sequence.trailing_comments.is_empty();
        for statement in &sequence.stmts {
            let outer = self.heredoc_body.take();
            self.scope(are_apart, |walker| walker.statement(statement, Place::Alone));
            self.skip_to_heredoc();
            self.heredoc_body = outer;
            match statement.terminator {
                Some(ast::StmtTerminator::Semicolon) => self.outline(";"),
                Some(ast::StmtTerminator::Background(_)) => {
                    self.note(if self.depth == 0 { Obstacle::Background } else { Obstacle::Construct });
                    self.script.has_background = true;
                    self.is_opening = false;
                    self.variables.forget_all();
                    self.script.parts.last_mut().into_iter().for_each(|last| last.is_background = true);
                    self.outline("&");
                }
                None => {}
            }
        }
    }

    fn skip_to_heredoc(&mut self) {
        self.skipped_until = self.skipped_until.max(self.heredoc_body.unwrap_or(0));
    }

    /// The body of a compound command or substitution.
    pub fn nested(&mut self, sequence: &StmtSeq) {
        self.inside(true, |walker| walker.sequence(sequence));
    }

    pub fn inside(&mut self, is_apart: bool, walk: impl FnOnce(&mut Self)) {
        self.script.is_elaborate = true;
        self.depth += 1;
        self.script.depth = self.script.depth.max(self.depth);
        self.scope(is_apart, walk);
        self.depth -= 1;
    }

    pub fn statement(&mut self, statement: &Stmt, place: Place) {
        let is_simple = matches!(statement.command, Command::Simple(_) | Command::Decl(_) | Command::Builtin(_));
        let seen_from = if is_simple { statement.span.start } else { statement.span.end };
        if seen_from.offset() < self.skipped_until {
            return;
        }
        self.script.is_elaborate |=
            statement.negated || statement.inline_comment.is_some() || !statement.leading_comments.is_empty();
        let (words, assignments, span) = match &statement.command {
            Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !self.slice(name.span).is_empty());
                let mut words = self.command_words(&simple.assignments, name, &simple.args);
                // The parser takes a `!` after a pipe, or after another, for a program.
                let negations = words.iter().take_while(|word| word.raw == "!").count().min(words.len().max(1) - 1);
                words.drain(..negations);
                let assignments = match negations {
                    0 => simple.assignments.len(),
                    _ => words.iter().take_while(|word| word.is_assignment()).count(),
                };
                (words, assignments, simple.span)
            }
            Command::Decl(declaration) => {
                (self.declaration(declaration), declaration.assignments.len(), declaration.span)
            }
            Command::Builtin(builtin) => self.builtin(builtin),
            Command::Binary(binary) => return self.binary(binary, &statement.redirects),
            Command::Compound(CompoundCommand::Time(time)) if let Some(timed) = &time.command => {
                return self.timed(time, timed, place);
            }
            Command::Compound(CompoundCommand::Conditional(test)) => {
                let mut words = vec![Word::plain(self.slice(test.left_bracket_span))];
                self.inside(true, |walker| walker.condition(&test.expression, &mut words));
                words.push(Word::plain(self.slice(test.right_bracket_span)));
                (words, 0, test.span)
            }
            Command::Compound(compound) => {
                return self
                    .enclosing(statement, place, |walker| walker.compound(compound, walker.slice(statement.span)));
            }
            Command::Function(function) => {
                return self.enclosing(statement, place, |walker| walker.construct(&function.body));
            }
            Command::AnonymousFunction(function) => {
                return self.enclosing(statement, place, |walker| walker.construct(&function.body));
            }
        };
        let place = if statement.negated && place == Place::Alone { Place::Leading } else { place };
        self.part(words, assignments, span, &statement.redirects, place);
    }

    fn binary(&mut self, binary: &ast::BinaryCommand, redirects: &[ast::Redirect]) {
        let is_pipe = matches!(binary.op, BinaryOp::Pipe | BinaryOp::PipeAll);
        self.script.has_pipe |= is_pipe;
        self.script.is_elaborate |= binary.op == BinaryOp::PipeAll;
        if is_pipe && self.depth > 0 {
            self.note(Obstacle::NestedPipe);
        }
        let is_assignment =
            |side: &Stmt| matches!(&side.command, Command::Simple(it) if self.slice(it.name.span).is_empty());
        if is_pipe && (is_assignment(&binary.left) || is_assignment(&binary.right)) {
            self.note(Obstacle::PipedAssignment);
        }
        let after = self.source.get(binary.op_span.end.offset()..).unwrap_or_default();
        if !is_pipe && after.trim_start().starts_with('#') {
            self.note(Obstacle::Misread);
        }
        let left = |walker: &mut Self| walker.statement(&binary.left, Place::Leading);
        match binary.op {
            BinaryOp::Or => self.forgetting(Binding::Runtime, left),
            _ => self.scope(is_pipe, left),
        }
        if binary.op == BinaryOp::PipeAll {
            self.skip_to_heredoc();
        }
        if is_pipe && self.depth == 0 {
            self.pipe(binary.op_span);
        }
        self.outline(self.slice(binary.op_span));
        let place = if is_pipe { Place::AfterPipe } else { Place::AfterAndOr };
        self.scope(binary.op != BinaryOp::And, |walker| walker.statement(&binary.right, place));
        // The client fills in no variable from here on.
        self.resolves &= binary.op != BinaryOp::Or;
        let redirections = self.redirections(redirects, true);
        self.redirect_last(redirections);
    }

    pub fn redirect_last(&mut self, files: Vec<Redirection<'a>>) {
        if let Some(last) = self.script.parts.last_mut() {
            last.redirections.extend(files);
        }
    }

    fn pipe(&mut self, operator: Span) {
        let rest = self.script.piped.pop().unwrap_or(self.source);
        let before = self.source.get(offset_in(self.source, rest)..operator.start.offset()).unwrap_or_default();
        let after = self.source.get(operator.end.offset()..).unwrap_or_default();
        // The client cuts the text at the pipe, which leaves such a backslash with nothing on one side.
        if before.trim_end().ends_with('\\') && before.trim_end_matches([' ', '\t']).ends_with('\n')
            || after.trim_start().starts_with("\\\n")
        {
            self.note(Obstacle::SplitPipe);
        }
        self.script.piped.extend([before.trim_end(), after.trim_start()]);
    }

    /// The client takes `time` for a program, so it becomes the first word of the command that it times.
    fn timed(&mut self, time: &ast::TimeCommand, timed: &Stmt, place: Place) {
        self.script.is_elaborate = true;
        if matches!(timed.command, Command::Compound(CompoundCommand::BraceGroup(_))) {
            // To the client, the brace and the first command are arguments of `time`.
            return self.note(Obstacle::Construct);
        }
        let first = self.script.parts.len();
        self.statement(timed, place);
        let start = time.span.start.offset();
        let is_subshell = self.slice(timed.span).starts_with('(');
        if time.posix_format || is_subshell || matches!(timed.command, Command::Compound(_)) {
            self.note(Obstacle::Construct);
        }
        if let Some(part) = self.script.parts.get_mut(first)
            && let inner = offset_in(self.source, part.text)
            && let Some(keywords) = self.source.get(start..inner)
            && keywords.split_ascii_whitespace().all(|word| matches!(word, "time" | "-p"))
        {
            part.text = &self.source[start..inner + part.text.len()];
            part.words.splice(..0, keywords.split_ascii_whitespace().map(Word::plain));
            part.assignments = 0;
        }
    }
}
