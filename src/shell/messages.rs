//! The usual way to pass a long text, which the client knows: `"$(cat <<'EOF' … EOF)"`.

use shuck_ast as ast;
use shuck_ast::{CommandSubstitutionSyntax, WordPart, WordPartNode};

use super::statements::Walker;
use super::{Obstacle, Word};
use crate::client::hazards;

/// What rules see of a message of several lines: a line end, and a name with underscores.
pub(super) const HIDDEN_MESSAGE: &str = "\n_\u{fffd}_";

impl<'a> Walker<'a, '_> {
    /// A word of a command. A message of one line passes only after a flag.
    pub(super) fn argument(&mut self, word: &ast::Word, previous: Option<&Word>) -> Word<'a> {
        if let [WordPartNode { kind: WordPart::DoubleQuoted { parts, .. }, .. }] = &word.parts[..]
            && let [only] = &parts[..]
            && !previous.is_some_and(|previous| previous.text().starts_with('-'))
            && self.message(only).is_some_and(|message| !message.contains('\n'))
        {
            self.note(Obstacle::Substitution);
        }
        self.word(word)
    }

    /// The text of a substitution that is a message.
    pub(super) fn message(&self, part: &WordPartNode) -> Option<&'a str> {
        let WordPart::CommandSubstitution { body, syntax: CommandSubstitutionSyntax::DollarParen } = &part.kind else {
            return None;
        };
        let [ast::Stmt { command: ast::Command::Simple(cat), redirects, .. }] = &body.stmts[..] else { return None };
        let [redirect] = &redirects[..] else { return None };
        let heredoc = redirect.heredoc().filter(|heredoc| {
            heredoc.delimiter.quoted && !heredoc.delimiter.strip_tabs && !self.could_end_early(heredoc)
        })?;
        (self.slice(cat.name.span) == "cat" && cat.args.is_empty())
            .then(|| self.slice(heredoc.body.span).trim_end_matches('\n'))
    }

    /// Notes what the client makes of a message, and returns whether it hides it from the rules.
    pub(super) fn note_message(&mut self, message: &str, part: &WordPartNode, fills_quotes: bool) -> bool {
        self.script.is_elaborate = true;
        self.script.has_message = true;
        let after_quote = self.source.get(part.span.end.offset() + 1..).unwrap_or_default();
        if !fills_quotes || after_quote.starts_with(|next: char| !" \t\n;&|)<>".contains(next)) {
            self.note(Obstacle::JoinedMessage);
        }
        let undashed = message.trim_start_matches('-');
        let is_flag =
            undashed.len() < message.len() && undashed.starts_with(|first: char| first.is_ascii_alphanumeric());
        // The client cannot rule out that the text is an awk program.
        if is_flag || hazards::awk_runs_code(message) || hazards::names_environment(message) {
            self.note(Obstacle::Substitution);
        }
        message.contains('\n')
    }
}
