//! Walks the statements of a parsed command and collects its parts.

use rustc_hash::FxHashMap;
use shuck_ast as ast;
use shuck_ast::{BinaryOp, Command, CompoundCommand, RedirectKind, Span, Stmt, StmtSeq};

use super::screen::screen;
use super::{Obstacle, Part, Script, Word};
use crate::source::offset_in;

/// What the client knows of a variable that the command has set.
pub(super) enum Binding {
    Literal(String),
    /// Set from a command's output or by `read`.
    Runtime,
    Unknown,
}

pub(super) struct Walker<'a, 'h> {
    pub source: &'a str,
    pub home: &'h str,
    pub script: Script<'a>,
    pub variables: FxHashMap<String, Binding>,
    /// Whether variables with a known value are replaced by it, and whether any was.
    pub resolves: bool,
    pub has_resolved: bool,
    /// How many compound commands and substitutions enclose the current statement.
    depth: usize,
    /// Whether the current statement may be skipped, or runs in a process of its own.
    pub is_uncertain: bool,
    /// Newlines inside words; any other separates or continues commands.
    pub quoted_newlines: usize,
}

impl<'a, 'h> Walker<'a, 'h> {
    pub fn new(source: &'a str, home: &'h str, resolves: bool) -> Self {
        let script = Script { parts: Vec::with_capacity(4), outline: Vec::with_capacity(8), ..Script::default() };
        let variables = FxHashMap::default();
        Self {
            source,
            home,
            script,
            variables,
            resolves,
            has_resolved: false,
            depth: 0,
            is_uncertain: false,
            quoted_newlines: 0,
        }
    }

    /// The script, and whether a variable was replaced in it.
    pub fn script(mut self, body: &StmtSeq) -> (Script<'a>, bool) {
        self.script.starts_with_command = !self.source.starts_with('#');
        self.sequence(body);
        let has_line_end = || memchr::memchr_iter(b'\n', self.source.as_bytes()).nth(self.quoted_newlines).is_some();
        self.script.is_elaborate =
            self.script.is_elaborate || has_line_end() || self.script.outline.last() == Some(&";");
        let is_lone_assignment = matches!(self.script.outline[..], [only] if self.source.ends_with(only) && Word::plain(only).is_assignment());
        // The client knows a lone assignment, but not a longer script in which nothing runs.
        if self.script.parts.is_empty() && !self.script.outline.is_empty() && !is_lone_assignment {
            self.note(Obstacle::Assignment);
        }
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

    fn outline(&mut self, text: &'a str) {
        if self.depth == 0 {
            self.script.outline.push(text);
        }
    }

    fn sequence(&mut self, sequence: &StmtSeq) {
        self.script.is_elaborate |= !sequence.leading_comments.is_empty() || !sequence.trailing_comments.is_empty();
        for statement in &sequence.stmts {
            self.statement(statement, false);
            match statement.terminator {
                Some(ast::StmtTerminator::Semicolon) => self.outline(";"),
                Some(ast::StmtTerminator::Background(_)) => {
                    self.note(Obstacle::Background);
                    self.script.has_background = true;
                    self.outline("&");
                }
                None => {}
            }
        }
    }

    /// The body of a compound command or substitution.
    pub fn nested(&mut self, sequence: &StmtSeq) {
        self.inside(|walker| walker.sequence(sequence));
    }

    fn inside(&mut self, walk: impl FnOnce(&mut Self)) {
        let was_uncertain = std::mem::replace(&mut self.is_uncertain, true);
        self.script.is_elaborate = true;
        self.depth += 1;
        self.script.depth = self.script.depth.max(self.depth);
        walk(self);
        self.depth -= 1;
        self.is_uncertain = was_uncertain;
    }

    /// `is_chained` says that an operator stands before or after the statement.
    fn statement(&mut self, statement: &Stmt, is_chained: bool) {
        self.script.is_elaborate |=
            statement.negated || statement.inline_comment.is_some() || !statement.leading_comments.is_empty();
        let (words, assignments, span) = match &statement.command {
            Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !self.slice(name.span).is_empty());
                (self.command_words(&simple.assignments, name, &simple.args), simple.assignments.len(), simple.span)
            }
            Command::Decl(declaration) => {
                (self.declaration(declaration), declaration.assignments.len(), declaration.span)
            }
            Command::Builtin(builtin) => self.builtin(builtin),
            Command::Binary(binary) => return self.binary(binary, &statement.redirects),
            Command::Compound(CompoundCommand::Time(time)) if let Some(timed) = &time.command => {
                return self.timed(time, timed, is_chained);
            }
            Command::Compound(CompoundCommand::Conditional(test)) => {
                let mut words = vec![Word::plain(self.slice(test.left_bracket_span))];
                self.inside(|walker| walker.condition(&test.expression, &mut words));
                words.push(Word::plain(self.slice(test.right_bracket_span)));
                (words, 0, test.span)
            }
            Command::Compound(compound) => return self.enclosing(statement, |walker| walker.compound(compound)),
            Command::Function(function) => return self.enclosing(statement, |walker| walker.construct(&function.body)),
            Command::AnonymousFunction(function) => {
                return self.enclosing(statement, |walker| walker.construct(&function.body));
            }
        };
        self.part(words, assignments, span, &statement.redirects, is_chained);
    }

    fn part(
        &mut self,
        words: Vec<Word<'a>>,
        assignments: usize,
        span: Span,
        redirects: &[ast::Redirect],
        is_chained: bool,
    ) {
        let offset = |text: &str| offset_in(self.source, text);
        let start = words.first().map_or(span.start.offset(), |first| offset(first.raw));
        let words_end = words.last().map_or(start, |last| offset(last.raw).wrapping_add(last.raw.len()));
        let here_strings = redirects.iter().filter(|redirect| redirect.kind == RedirectKind::HereString);
        let end = here_strings.map(|redirect| redirect.span.end.offset()).fold(words_end, usize::max);
        let text = match redirects {
            [first, ..] if first.span.start.offset() <= start || words.is_empty() => {
                let last = redirects.iter().map(|redirect| redirect.span.end.offset()).fold(end, usize::max);
                self.source.get(first.span.start.offset()..last)
            }
            _ => self.source.get(start..end),
        };
        let text = text.unwrap_or_default();
        if redirects.iter().any(|redirect| redirect.span.start.offset() < words_end) {
            self.note(Obstacle::Redirection);
        }
        let redirections = self.redirections(redirects, is_chained);
        // A comment after a redirection is taken for a second target.
        let after = redirects
            .last()
            .filter(|last| last.kind != RedirectKind::HereString)
            .and_then(|last| self.source.get(last.span.end.offset()..));
        if after.is_some_and(|after| after.trim_start_matches([' ', '\t']).starts_with('#'))
            || end > words_end && !redirections.is_empty()
        {
            self.note(Obstacle::Redirection);
        }
        self.outline(text);
        let is_redirected = !redirects.is_empty();
        if is_redirected
            && words.first().is_some_and(|first| matches!(first.raw, "[" | "[[") || words.len() == assignments)
        {
            self.note(Obstacle::Redirection);
        }
        if words.len() > assignments || is_redirected {
            self.script.parts.push(Part { text, words, assignments, redirections, is_redirected });
        }
    }

    fn binary(&mut self, binary: &ast::BinaryCommand, redirects: &[ast::Redirect]) {
        let is_pipe = matches!(binary.op, BinaryOp::Pipe | BinaryOp::PipeAll);
        self.script.has_pipe |= is_pipe;
        self.script.is_elaborate |= binary.op == BinaryOp::PipeAll;
        if is_pipe && self.depth > 0 {
            self.note(Obstacle::NestedPipe);
        }
        let was_uncertain = self.is_uncertain;
        self.is_uncertain |= is_pipe;
        let parts_before = self.script.parts.len();
        self.statement(&binary.left, true);
        if is_pipe && self.script.parts.len() == parts_before {
            self.note(Obstacle::Assignment);
        }
        if is_pipe && self.depth == 0 {
            self.pipe(binary.op_span);
        }
        self.outline(self.slice(binary.op_span));
        self.is_uncertain |= binary.op == BinaryOp::Or;
        let parts_before = self.script.parts.len();
        self.statement(&binary.right, true);
        if is_pipe
            && (self.script.parts.len() == parts_before
                || self
                    .source
                    .get(binary.op_span.end.offset()..)
                    .is_some_and(|rest| rest.trim_start().starts_with("! ")))
        {
            self.note(Obstacle::Assignment);
        }
        self.is_uncertain = was_uncertain;
        let redirections = self.redirections(redirects, true);
        if let Some(last) = self.script.parts.last_mut() {
            last.redirections.extend(redirections);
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
    fn timed(&mut self, time: &ast::TimeCommand, timed: &Stmt, is_chained: bool) {
        self.script.is_elaborate = true;
        if matches!(timed.command, Command::Compound(CompoundCommand::BraceGroup(_))) {
            // To the client, the brace and the first command are arguments of `time`.
            return self.note(Obstacle::Construct);
        }
        let first = self.script.parts.len();
        self.statement(timed, is_chained);
        let start = time.span.start.offset();
        if time.posix_format || matches!(timed.command, Command::Compound(_)) {
            self.note(Obstacle::Construct);
        }
        if let Some(part) = self.script.parts.get_mut(first)
            && let inner = offset_in(self.source, part.text)
            && self.source.get(start..inner).is_some_and(|keyword| keyword.trim_end() == "time")
        {
            part.text = &self.source[start..inner + part.text.len()];
            part.words.insert(0, Word::plain(&part.text[.."time".len()]));
            part.assignments = 0;
        }
    }

    fn enclosing(&mut self, statement: &Stmt, walk: impl FnOnce(&mut Self)) {
        let text = self.slice(statement.span).trim_end_matches([';', '&', ' ']);
        let pieces = match statement.command {
            Command::Compound(CompoundCommand::Subshell(_)) => ["(", text, ")"],
            Command::Compound(CompoundCommand::BraceGroup(_)) => ["{", text, "}"],
            _ => ["", text, ""],
        };
        pieces.into_iter().filter(|piece| !piece.is_empty()).for_each(|piece| self.outline(piece));
        self.inside(walk);
        if !statement.redirects.is_empty() {
            self.note(Obstacle::Redirection);
            self.redirections(&statement.redirects, true);
        }
    }

    fn construct(&mut self, body: &Stmt) {
        self.note(Obstacle::Construct);
        self.statement(body, false);
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        let mut bodies: Vec<&StmtSeq> = Vec::new();
        let mut obstacle = None;
        match compound {
            CompoundCommand::If(test) => {
                bodies.extend([&test.condition, &test.then_branch]);
                bodies.extend(test.elif_branches.iter().flat_map(|(condition, branch)| [condition, branch]));
                bodies.extend(&test.else_branch);
            }
            CompoundCommand::While(repeat) => bodies.extend([&repeat.condition, &repeat.body]),
            CompoundCommand::Until(repeat) => bodies.extend([&repeat.condition, &repeat.body]),
            CompoundCommand::For(each) => {
                each.words.iter().flatten().for_each(|item| drop(self.value(item)));
                for name in each.targets.iter().filter_map(|target| target.name.as_ref()) {
                    self.bind(name.as_str(), Binding::Unknown);
                }
                bodies.push(&each.body);
            }
            CompoundCommand::Subshell(body) => (bodies, obstacle) = (vec![body], Some(Obstacle::Subshell)),
            CompoundCommand::BraceGroup(body) => (bodies, obstacle) = (vec![body], Some(Obstacle::Construct)),
            CompoundCommand::ArithmeticFor(each) => (bodies, obstacle) = (vec![&each.body], Some(Obstacle::Construct)),
            CompoundCommand::Select(select) => (bodies, obstacle) = (vec![&select.body], Some(Obstacle::Construct)),
            CompoundCommand::Case(case) => {
                self.word(&case.word);
                (bodies, obstacle) = (case.cases.iter().map(|item| &item.body).collect(), Some(Obstacle::Construct));
            }
            // The rest hold no command that the client's rules see.
            _ => obstacle = Some(Obstacle::Construct),
        }
        obstacle.into_iter().for_each(|obstacle| self.note(obstacle));
        bodies.into_iter().for_each(|body| self.sequence(body));
    }
}
