//! Walks groups, conditions, loops and functions.

use shuck_ast::{Command, CompoundCommand, Stmt, StmtSeq};

use super::Obstacle;
use super::bindings::Binding;
use super::expansions::Setting;
use super::statements::{Place, Walker};
use crate::source::offset_in;

impl<'a> Walker<'a, '_> {
    pub(super) fn enclosing(&mut self, statement: &Stmt, place: Place, walk: impl FnOnce(&mut Self)) {
        let end = statement.redirects.first().map_or(statement.span.end, |first| first.span.start);
        let text = self.source.get(statement.span.start.offset()..end.offset()).unwrap_or_default();
        let text = text.trim_end_matches([';', '&', ' ']);
        let pieces = match statement.command {
            Command::Compound(CompoundCommand::Subshell(_)) => ["(", text, ")"],
            Command::Compound(CompoundCommand::BraceGroup(_)) => ["{", text, "}"],
            _ => ["", text, ""],
        };
        pieces.into_iter().filter(|piece| !piece.is_empty()).for_each(|piece| self.outline(piece));
        self.partless(self.widened(text, pieces[0], pieces[2]).unwrap_or(text));
        let was_negated = self.is_negated;
        self.is_negated |= statement.negated;
        // The condition of an `if` always runs, so what it sets holds.
        self.inside(!matches!(statement.command, Command::Compound(CompoundCommand::If(_))), walk);
        self.is_negated = was_negated;
        if !statement.redirects.is_empty() {
            self.note(if place == Place::AfterPipe { Obstacle::OddRedirection } else { Obstacle::Redirection });
            let files = self.redirections(&statement.redirects, true);
            self.redirect_last(files);
        }
    }

    /// The span of a group leaves out its brackets.
    fn widened(&self, text: &str, open: &str, close: &str) -> Option<&'a str> {
        let start = offset_in(self.source, text);
        let opened = self.source.get(..start)?.rfind(open)?;
        let end = start + text.len();
        let closed = end + self.source.get(end..)?.find(close)? + close.len();
        Some(&self.source[opened..closed])
    }

    pub(super) fn construct(&mut self, body: &Stmt) {
        self.note(Obstacle::Construct);
        self.statement(body, Place::Alone);
    }

    fn repeated(&mut self, condition: &StmtSeq, body: &StmtSeq) {
        self.guarded(|walker| [condition, body].into_iter().for_each(|list| walker.sequence(list)));
    }

    pub(super) fn compound(&mut self, compound: &CompoundCommand, text: &str) {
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
            CompoundCommand::Arithmetic(sum) => {
                sum.expr_ast.iter().for_each(|expression| self.arithmetic(expression));
                obstacle = Some(Obstacle::Construct);
            }
            CompoundCommand::ArithmeticFor(each) => {
                let clauses = [&each.init_ast, &each.condition_ast, &each.step_ast];
                clauses.into_iter().flatten().for_each(|expression| self.arithmetic(expression));
                (bodies, obstacle) = (vec![&each.body], Some(Obstacle::Construct));
            }
            CompoundCommand::Select(select) => {
                select.words.iter().for_each(|item| drop(self.word(item)));
                (bodies, obstacle) = (vec![&select.body], Some(Obstacle::Construct));
            }
            CompoundCommand::Case(case) => {
                self.word(&case.word);
                case.cases.iter().flat_map(|item| &item.patterns).for_each(|it| self.pattern(it, Setting::Text));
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
