//! Makes a part of a simple command's words and redirections.

use shuck_ast::{Redirect, RedirectKind, Span};

use super::statements::{Place, Walker};
use super::{Obstacle, Part, Word};
use crate::client::variables;
use crate::limits;
use crate::source::offset_in;

const DECLARERS: &[&str] = &["export", "declare", "local", "readonly", "typeset"];

impl<'a> Walker<'a, '_> {
    pub(super) fn part(
        &mut self,
        words: Vec<Word<'a>>,
        assignments: usize,
        span: Span,
        redirects: &[Redirect],
        place: Place,
    ) {
        let offset = |text: &str| offset_in(self.source, text);
        // To the client, the words after a here-document's mark belong to it.
        if let Some((mark, heredoc)) = redirects.iter().find_map(|it| Some((it.span.start.offset(), it.heredoc()?)))
            && words.get(assignments).is_some_and(|program| mark < offset(program.raw))
        {
            self.heredoc_body = Some(heredoc.body.span.start.offset());
            return self.note(Obstacle::Heredoc);
        }
        let start = words.first().map_or(span.start.offset(), |first| offset(first.raw));
        let words_end = words.last().map_or(start, |last| offset(last.raw).wrapping_add(last.raw.len()));
        let here_strings = redirects.iter().filter(|redirect| redirect.kind == RedirectKind::HereString);
        let end = here_strings.map(|redirect| redirect.span.end.offset()).fold(words_end, usize::max);
        let last = redirects.iter().map(|redirect| redirect.span.end.offset()).fold(end, usize::max);
        let text = match redirects {
            [first, ..] if first.span.start.offset() <= start || words.is_empty() => {
                self.source.get(first.span.start.offset()..last)
            }
            [_, ..] if words.len() == assignments => self.source.get(start..last),
            [first, ..] if first.kind != RedirectKind::HereString && first.span.start.offset() < words_end => {
                self.source.get(start..first.span.start.offset()).map(str::trim_end)
            }
            _ => self.source.get(start..end),
        };
        let text = text.unwrap_or_default();

        let program = words.get(assignments).map(|program| program.raw);
        let declares = program.is_some_and(|program| DECLARERS.contains(&program));
        // To the client a here-string is one more argument, and no argument may follow a redirection.
        let is_argument = |redirect: &Redirect| {
            redirect.kind == RedirectKind::HereString && redirect.fd.is_none() && redirect.span.start.offset() > start
        };
        let is_misplaced = |redirect: &Redirect| !is_argument(redirect) && redirect.span.start.offset() < end;
        let has_comment =
            || self.source.get(last..).is_some_and(|it| it.trim_start_matches([' ', '\t']).starts_with('#'));
        // Even with a space after it, `{name}` is taken for the descriptor of the redirection.
        let names_descriptor =
            || words.last().is_some_and(|it| it.raw.len() > 2 && it.raw.starts_with('{') && it.raw.ends_with('}'));
        let is_evaluated = |word: &Word| word.raw.split('=').next().is_some_and(variables::is_evaluated);
        let is_odd = match program {
            Some("[" | "[[") if end > words_end => true,
            Some("[" | "[[") if place == Place::AfterPipe && !redirects.is_empty() => {
                self.note(Obstacle::OddRedirection);
                false
            }
            Some("[" | "[[") => !redirects.is_empty() && place != Place::AfterAndOr,
            Some("unset") => end > words_end || has_comment(),
            Some(_) if declares => end > words_end,
            // A comment after a redirection is taken for a second target.
            Some(_) => redirects.last().is_some_and(|last| !is_argument(last)) && (has_comment() || names_descriptor()),
            None if words.is_empty() => self.depth > 0,
            None => !redirects.is_empty() && words.iter().any(is_evaluated),
        };
        if is_odd || redirects.iter().any(is_misplaced) {
            self.note(Obstacle::Redirection);
        }

        self.is_opening &= program.is_none();
        let redirections = self.redirections(redirects, place != Place::Alone);
        // The client does not look into the here-document of a test, a declaration or a compound command.
        if !declares && program.is_some_and(|program| !matches!(program, "[" | "[[")) {
            self.heredoc_bodies(redirects);
        }
        if !words.is_empty() {
            self.outline(text);
        }
        if program.is_none() && redirects.is_empty() {
            // Deny rules look past leading assignments, each of which costs a pass over the rest.
            for word in words.iter().take(limits::NESTING) {
                self.partless(self.source.get(offset_in(self.source, word.raw)..words_end).unwrap_or_default());
            }
        }
        let is_redirected = !redirects.is_empty();
        if program.is_some() || is_redirected {
            let part = Part { text, words, assignments, redirections, is_redirected, is_background: false };
            self.script.parts.push(part);
        }
    }
}
