//! Finds the commands inside `${…}`, arithmetic and patterns, where the client does not see them all.

use shuck_ast::{
    ArithmeticExpr, ArithmeticExprNode, BourneParameterExpansion as Expansion, CommandSubstitutionSyntax, ParameterOp,
    Pattern, PatternPart, StmtSeq, VarRef, Word, WordPart,
};

use super::statements::Walker;

/// The parser may leave what is inside so many expansions as text.
const READ_DEPTH: usize = 4;

/// What an unquoted substitution stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Word,
    /// A here-document, a pattern of `case`, or a brace expansion.
    Text,
    Arithmetic,
    /// The pattern in `${X#…}` and its like.
    Trim,
    /// The right side of `=~`, unless it starts with a quote.
    Unread,
}

impl Walker<'_, '_> {
    pub(super) fn within(&mut self, setting: Setting, walk: impl FnOnce(&mut Self)) {
        let outer = self.setting;
        // Nothing but double quotes makes a substitution in a pattern readable again.
        let is_kept = outer == Setting::Unread || outer == Setting::Trim && setting != Setting::Word;
        self.setting = if is_kept { outer } else { setting };
        walk(self);
        self.setting = outer;
    }

    /// `walk` goes into the expansion that is written as `text`.
    pub(super) fn deeper(&mut self, text: &str, walk: impl FnOnce(&mut Self)) {
        self.expansions += 1;
        let could_run = || text.contains('`') || text.get(2..).is_some_and(|inside| inside.contains('('));
        self.script.is_partly_read |= self.expansions >= READ_DEPTH && could_run();
        walk(self);
        self.expansions -= 1;
    }

    /// A substitution of commands, or without `syntax` of a process.
    pub(super) fn substitution(&mut self, body: &StmtSeq, syntax: Option<CommandSubstitutionSyntax>) {
        use CommandSubstitutionSyntax::{Backtick, DollarParen};
        match (self.setting, syntax) {
            (Setting::Word, _) | (Setting::Text | Setting::Arithmetic, Some(DollarParen)) => {
                self.within(Setting::Word, |walker| walker.nested(body));
            }
            (Setting::Trim, Some(_)) | (Setting::Arithmetic, Some(Backtick)) => self.script.is_doubted = true,
            _ => {}
        }
    }

    /// Any piece of a word that is a parameter expansion.
    pub(super) fn expansion(&mut self, part: &WordPart) {
        match part {
            WordPart::Parameter(parameter) => parameter.bourne().into_iter().for_each(|it| self.parameter(it)),
            WordPart::ParameterExpansion { reference, operator, operand_word_ast, .. } => {
                self.operation(reference, operator, operand_word_ast.as_deref());
            }
            WordPart::Substring { reference, offset_word_ast, length_word_ast, .. }
            | WordPart::ArraySlice { reference, offset_word_ast, length_word_ast, .. } => {
                self.subscripts(reference, &[Some(offset_word_ast), length_word_ast.as_deref()]);
            }
            WordPart::ArrayAccess(reference) | WordPart::ArrayLength(reference) => self.subscripts(reference, &[]),
            _ => {}
        }
    }

    pub(super) fn parameter(&mut self, expansion: &Expansion) {
        match expansion {
            Expansion::Operation { reference, operator, operand_word_ast, .. } => {
                self.operation(reference, operator, operand_word_ast.as_deref());
            }
            Expansion::Slice { reference, offset_word_ast, length_word_ast, .. } => {
                self.subscripts(reference, &[Some(offset_word_ast), length_word_ast.as_deref()]);
            }
            Expansion::Indirect { reference, operand_word_ast, .. } => {
                self.operation(reference, &ParameterOp::UseDefault, operand_word_ast.as_deref());
            }
            Expansion::Access { reference }
            | Expansion::Length { reference }
            | Expansion::Indices { reference }
            | Expansion::Transformation { reference, .. } => self.subscripts(reference, &[]),
            Expansion::PrefixMatch { .. } => {}
        }
    }

    fn operation(&mut self, reference: &VarRef, operator: &ParameterOp, operand: Option<&Word>) {
        self.subscripts(reference, &[]);
        let operand = match operator {
            ParameterOp::RemovePrefixShort { pattern }
            | ParameterOp::RemovePrefixLong { pattern }
            | ParameterOp::RemoveSuffixShort { pattern }
            | ParameterOp::RemoveSuffixLong { pattern } => return self.pattern(pattern, Setting::Trim),
            ParameterOp::ReplaceFirst { pattern, .. } | ParameterOp::ReplaceAll { pattern, .. } => {
                self.pattern(pattern, Setting::Trim);
                operator.replacement_word_ast()
            }
            _ => operand,
        };
        use ParameterOp::{LowerAll, LowerFirst, UpperAll, UpperFirst};
        let is_pattern =
            self.setting == Setting::Trim || matches!(operator, UpperFirst | UpperAll | LowerFirst | LowerAll);
        let setting = if is_pattern { Setting::Trim } else { Setting::Word };
        self.within(setting, |walker| operand.into_iter().for_each(|word| drop(walker.word(word))));
    }

    /// A variable's subscript, and the bounds of a slice of it.
    fn subscripts(&mut self, reference: &VarRef, bounds: &[Option<&Word>]) {
        let subscript = reference.subscript.as_ref().and_then(|subscript| subscript.word_ast());
        subscript.into_iter().chain(bounds.iter().flatten().copied()).for_each(|word| self.sum(word));
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern, setting: Setting) {
        for part in &pattern.parts {
            match &part.kind {
                PatternPart::Word(word) => self.within(setting, |walker| drop(walker.word(word))),
                PatternPart::Group { patterns, .. } => patterns.iter().for_each(|inner| self.pattern(inner, setting)),
                _ => {}
            }
        }
    }

    /// Arithmetic that the parser gives as one word.
    pub(super) fn sum(&mut self, word: &Word) {
        self.within(Setting::Arithmetic, |walker| drop(walker.word(word)));
    }

    /// The arithmetic of `(( ))` and of a `for`.
    pub(super) fn arithmetic(&mut self, expression: &ArithmeticExprNode) {
        let mut waiting = vec![expression];
        while let Some(next) = waiting.pop() {
            match &next.kind {
                ArithmeticExpr::ShellWord(word) => {
                    self.script.is_doubted |= self.slice(word.span).starts_with('`');
                    self.word(word);
                }
                ArithmeticExpr::Indexed { index: inner, .. }
                | ArithmeticExpr::Parenthesized { expression: inner }
                | ArithmeticExpr::Unary { expr: inner, .. }
                | ArithmeticExpr::Postfix { expr: inner, .. }
                | ArithmeticExpr::Assignment { value: inner, .. } => waiting.push(inner),
                ArithmeticExpr::Binary { left, right, .. } => waiting.extend([&**right, left]),
                ArithmeticExpr::Conditional { condition, then_expr, else_expr } => {
                    waiting.extend([&**else_expr, then_expr, condition]);
                }
                ArithmeticExpr::Number(_) | ArithmeticExpr::Variable(_) => {}
            }
        }
    }
}
