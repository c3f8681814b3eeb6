//! Reads the redirections and here-documents of a command.

use shuck_ast as ast;
use shuck_ast::{HeredocBodyPart, RedirectKind};

use super::expansions::Setting;
use super::statements::Walker;
use super::{Obstacle, Redirection, Word};
use crate::client::arguments::is_number;

impl<'a> Walker<'a, '_> {
    /// Notes what the client cannot check, and returns the redirections that name a file.
    pub(super) fn redirections(&mut self, redirects: &[ast::Redirect], is_chained: bool) -> Vec<Redirection<'a>> {
        let mut files = Vec::new();
        for redirect in redirects {
            let target = match &redirect.target {
                // The descriptor in `2>&1` has no span of its own.
                ast::RedirectTarget::Word(word) if self.slice(word.span).is_empty() => {
                    Word::plain(self.slice(redirect.span).rsplit('&').next().unwrap_or_default())
                }
                ast::RedirectTarget::Word(word) => self.word(word),
                ast::RedirectTarget::Heredoc(heredoc) => {
                    self.heredoc(heredoc, is_chained && redirects.len() > 1);
                    continue;
                }
            };
            if target.text().contains('\n') && self.script.obstacle == Some(Obstacle::QuotedComment) {
                self.note(Obstacle::Quoting);
            }
            let is_duplicate = matches!(redirect.kind, RedirectKind::DupOutput | RedirectKind::DupInput);
            let is_unusual =
                matches!(redirect.kind, RedirectKind::OutputBoth | RedirectKind::Clobber | RedirectKind::HereString);
            self.script.is_elaborate |= is_unusual || redirect.fd.is_some_and(|fd| fd > 2);
            // The parser takes the descriptor of a here-string for an argument.
            let glued = || self.source.get(..redirect.span.start.offset())?.rsplit([' ', '\t']).next();
            if redirect.kind == RedirectKind::HereString && glued().is_some_and(is_number) {
                self.note(Obstacle::Redirection);
            }
            // Not every shell takes several digits for a descriptor.
            if self.slice(redirect.span).get(..2).is_some_and(is_number) {
                self.note(Obstacle::OddRedirection);
            }
            self.script.is_elaborate |= is_duplicate && !matches!(target.text(), "1" | "2");
            if is_duplicate && is_number(target.text()) || redirect.kind == RedirectKind::HereString {
                continue;
            }
            let is_expanded = target.is_runtime
                || target.raw.starts_with('!')
                || target.raw.contains(['$', '{']) && !target.raw.starts_with(['"', '\'']) && self.given.pwd.is_none();
            if is_expanded
                || redirect.fd_var.is_some()
                || is_duplicate && target.text() == "-"
                || redirect.kind == RedirectKind::ReadWrite
            {
                self.note(Obstacle::Redirection);
            }
            if target.text() != "/dev/null" {
                files.push(Redirection {
                    writes: !matches!(redirect.kind, RedirectKind::Input | RedirectKind::DupInput),
                    target,
                });
            }
        }
        if redirects.iter().filter(|redirect| redirect.heredoc().is_some()).nth(1).is_some() {
            // The client never finds its way back from a second here-document of one command.
            self.skipped_until = usize::MAX;
        }
        files
    }

    /// The commands in the text of a command's here-documents.
    pub(super) fn heredoc_bodies(&mut self, redirects: &[ast::Redirect]) {
        for part in redirects.iter().filter_map(ast::Redirect::heredoc).flat_map(|heredoc| &heredoc.body.parts) {
            self.within(Setting::Text, |walker| match &part.kind {
                HeredocBodyPart::CommandSubstitution { body, syntax } => walker.substitution(body, Some(*syntax)),
                HeredocBodyPart::ArithmeticExpansion { expression_word_ast, .. } => walker.sum(expression_word_ast),
                HeredocBodyPart::Parameter(it) => it.bourne().into_iter().for_each(|it| walker.parameter(it)),
                HeredocBodyPart::Literal(_) | HeredocBodyPart::Variable(_) => {}
            });
        }
    }

    /// Inside a substitution, bash ends a here-document at a line such as `EOF)`.
    pub(super) fn could_end_early(&self, heredoc: &ast::Heredoc) -> bool {
        let (body, end) = (self.slice(heredoc.body.span), heredoc.delimiter.cooked.as_str());
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', body.as_bytes()).map(|at| at + 1));
        let mut rests = starts.filter_map(|at| body[at..].strip_prefix(end)?.lines().next());
        rests.any(|rest| rest.contains([')', '`', '}']))
    }

    fn heredoc(&mut self, heredoc: &ast::Heredoc, has_other_redirections_in_chain: bool) {
        self.script.is_elaborate = true;
        self.script.has_heredoc = true;
        let after = self.source.get(heredoc.delimiter.span.end.offset()..).unwrap_or_default();
        let rest_of_line = after.trim_start_matches([' ', '\t']);
        let mark = self.slice(heredoc.delimiter.span);
        let is_partly_quoted = mark.contains(['"', '\'']) && mark.chars().next() != mark.chars().next_back();
        if !heredoc.delimiter.quoted
            || is_partly_quoted
            || !(rest_of_line.is_empty() || rest_of_line.starts_with('\n'))
            || has_other_redirections_in_chain
            || self.could_end_early(heredoc)
        {
            self.note(Obstacle::Heredoc);
        }
        self.heredoc_body = Some(heredoc.body.span.start.offset());
    }
}
