//! Finishes a command that stops short, so that the commands in it can still be found.

use shuck_parser::parser::Parser;

/// What may be missing at the end, a piece of what it would close, and whether the client's parser gets by without it.
/// The assignments run nothing.
const CLOSERS: &[(&str, &str, bool)] = &[
    ("'", "'", true),
    ("\nfi", "then", true),
    ("\ndone", "do", true),
    ("\nthen X=1; fi", "if", true),
    ("\ndo X=1; done", "", true),
    ("\"", "\"", false),
    (")", "(", false),
    (")\"", "(", false),
    ("`", "`", false),
    ("\n}", "{", false),
];
/// What may be left dangling at the end, likewise.
const DANGLING: &[(&str, bool)] = &[("&&", false), ("||", false), ("|", true), (";;", true)];
/// The middle of a loop or condition, cut from its start.
const CUT_OFF: &[&str] = &["do ", "then ", "else "];

pub struct Completion {
    pub text: String,
    /// How much of `text` was written by the user.
    pub(super) written: usize,
    pub(super) is_accepted: bool,
}

/// A valid command that `text`, which is not one, falls just short of.
pub fn complete(text: &str) -> Option<Completion> {
    let cut = |rest: &str, is_accepted| Completion { text: rest.to_owned(), written: rest.len(), is_accepted };
    let trimmed =
        DANGLING.iter().find_map(|(end, is_accepted)| Some(cut(text.strip_suffix(end)?.trim_end(), *is_accepted)));
    let headless = CUT_OFF.iter().find_map(|start| Some(cut(text.strip_prefix(start)?, false)));
    let closed = CLOSERS.iter().filter(|(_, opener, _)| text.contains(opener)).map(|&(closer, _, is_accepted)| {
        Completion { text: [text, closer].concat(), written: text.len(), is_accepted }
    });
    trimmed.into_iter().chain(headless).chain(closed).find(|completion| Parser::new(&completion.text).parse().is_ok())
}
