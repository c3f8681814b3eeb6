//! Walks the statements of a parsed command and collects its parts.

use shuck_ast as ast;
use shuck_ast::{BinaryOp, Command, CompoundCommand, Span, Stmt, StmtSeq};

use super::bindings::{Binding, Bindings};
use super::screen::screen;
use super::{Given, Obstacle, Redirection, Script, Word};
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
    depth: usize,
    /// Whether nothing but assignments has come so far.
    pub is_opening: bool,
    /// Whether a `!` stands before the current statement, or one around it.
    is_negated: bool,
    /// Newlines inside words; any other separates or continues commands.
    pub quoted_newlines: usize,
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
        }
    }

    /// The script, and whether a variable was replaced in it.
    pub fn script(mut self, body: &StmtSeq) -> (Script<'a>, bool) {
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

    fn sequence(&mut self, sequence: &StmtSeq) {
        self.statements(sequence, false);
    }

    /// With `are_apart`, no statement sees the variables that another sets.
    fn statements(&mut self, sequence: &StmtSeq, are_apart: bool) {
        self.script.is_elaborate |= !sequence.leading_comments.is_empty() || !sequence.trailing_comments.is_empty();
        for statement in &sequence.stmts {
            let is_background = matches!(statement.terminator, Some(ast::StmtTerminator::Background(_)));
            let walk = |walker: &mut Self| walker.statement(statement, Place::Alone);
            if is_background && !are_apart {
                self.forgetting(Binding::Unknown, walk);
            } else {
                self.scope(are_apart, walk);
            }
            match statement.terminator {
                Some(ast::StmtTerminator::Semicolon) => self.outline(";"),
                Some(ast::StmtTerminator::Background(_)) => {
                    self.note(if self.depth == 0 { Obstacle::Background } else { Obstacle::Construct });
                    self.script.has_background = true;
                    self.variables.forget_all();
                    self.script.parts.last_mut().into_iter().for_each(|last| last.is_background = true);
                    self.outline("&");
                }
                None => {}
            }
        }
    }

    /// The body of a compound command or substitution.
    pub fn nested(&mut self, sequence: &StmtSeq) {
        self.inside(true, |walker| walker.sequence(sequence));
    }

    fn inside(&mut self, is_apart: bool, walk: impl FnOnce(&mut Self)) {
        self.script.is_elaborate = true;
        self.depth += 1;
        self.script.depth = self.script.depth.max(self.depth);
        self.scope(is_apart, walk);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Stmt, place: Place) {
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

    fn redirect_last(&mut self, files: Vec<Redirection<'a>>) {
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

    fn enclosing(&mut self, statement: &Stmt, place: Place, walk: impl FnOnce(&mut Self)) {
        let end = statement.redirects.first().map_or(statement.span.end, |first| first.span.start);
        let text = self.source.get(statement.span.start.offset()..end.offset()).unwrap_or_default();
        let text = text.trim_end_matches([';', '&', ' ']);
        let pieces = match statement.command {
            Command::Compound(CompoundCommand::Subshell(_)) => ["(", text, ")"],
            Command::Compound(CompoundCommand::BraceGroup(_)) => ["{", text, "}"],
            _ => ["", text, ""],
        };
        pieces.into_iter().filter(|piece| !piece.is_empty()).for_each(|piece| self.outline(piece));
        // The span of a group leaves out its brackets.
        let (before, after) = (
            &self.source[..offset_in(self.source, text).min(self.source.len())],
            self.source.get(offset_in(self.source, text).saturating_add(text.len())..).unwrap_or_default(),
        );
        let bracketed = before.rfind(pieces[0]).zip(after.find(pieces[2])).filter(|_| !pieces[0].is_empty());
        self.partless(bracketed.map_or(text, |(start, end)| &self.source[start..=before.len() + text.len() + end]));
        let was_negated = self.is_negated;
        self.is_negated |= statement.negated;
        // The condition of an `if` always runs, so what it sets holds.
        self.inside(!matches!(statement.command, Command::Compound(CompoundCommand::If(_))), walk);
        self.is_negated = was_negated;
        if !statement.redirects.is_empty() {
            self.note(if place == Place::AfterPipe { Obstacle::PipedRedirection } else { Obstacle::Redirection });
            let files = self.redirections(&statement.redirects, true);
            self.redirect_last(files);
        }
    }

    fn construct(&mut self, body: &Stmt) {
        self.note(Obstacle::Construct);
        self.statement(body, Place::Alone);
    }

    fn repeated(&mut self, condition: &StmtSeq, body: &StmtSeq) {
        self.guarded(|walker| [condition, body].into_iter().for_each(|list| walker.sequence(list)));
    }

    fn compound(&mut self, compound: &CompoundCommand, text: &str) {
        let mut bodies: Vec<&StmtSeq> = Vec::new();
        let mut obstacle = None;
        match compound {
            CompoundCommand::If(test) => {
                self.guarded(|walker| walker.sequence(&test.condition));
                self.statements(&test.then_branch, true);
                let others = test.elif_branches.iter().flat_map(|(condition, branch)| [condition, branch]);
                self.scope(true, |walker| others.chain(&test.else_branch).for_each(|body| walker.sequence(body)));
            }
            CompoundCommand::While(repeat) => self.repeated(&repeat.condition, &repeat.body),
            CompoundCommand::Until(repeat) => self.repeated(&repeat.condition, &repeat.body),
            CompoundCommand::For(each) => {
                each.words.iter().flatten().for_each(|item| drop(self.value(item)));
                for name in each.targets.iter().filter_map(|target| target.name.as_ref()) {
                    self.guarded(|walker| walker.bind(name.as_str(), Binding::Unknown));
                }
                bodies.push(&each.body);
            }
            CompoundCommand::Subshell(body) if is_odd_list(body, text) || self.is_negated && self.depth > 1 => {
                (bodies, obstacle) = (vec![body], Some(Obstacle::Construct))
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

/// In a subshell or substitution the client knows line ends between commands, but no `;`, `&` or opening comment.
pub(super) fn is_odd_list(list: &StmtSeq, text: &str) -> bool {
    list.stmts.iter().any(|statement| statement.terminator.is_some())
        || text.trim_start_matches(['!', ' ', '$', '(', '`']).trim_start().starts_with('#')
}
