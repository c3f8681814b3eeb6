//! What the client takes for a brace expansion, which is more than the shell does.

use super::expansions::Setting;
use super::statements::Walker;
use super::{Obstacle, Word};
use crate::source::offset_in;

impl<'a> Walker<'a, '_> {
    /// With an unquoted `{`, any comma or range is enough, as in `@{u}..HEAD`. In a word that is joined from several
    /// pieces, quotes do not hide a list without spaces.
    pub(super) fn braces(&mut self, word: &str, has_unquoted: bool, is_joined: bool) {
        let is_list = |text: &str| text.contains(',') || text.contains("..");
        let inside = |run| Some(str::split_once(run, '{')?.1.rsplit_once('}')?.0);
        if has_unquoted && self.setting != Setting::Unread && is_list(word)
            || is_joined && word.contains('{') && word.split_whitespace().filter_map(inside).any(is_list)
        {
            self.note(Obstacle::BraceExpansion);
        }
    }

    /// Adds the word that follows a pair of braces to it.
    pub(super) fn glue(&mut self, braces: &mut Word<'a>, rest: &Word<'a>) {
        let start = offset_in(self.source, braces.raw);
        braces.raw = self.source.get(start..start + braces.raw.len() + rest.raw.len()).unwrap_or(braces.raw);
        braces.value.to_mut().push_str(rest.text());
        braces.is_glob |= rest.is_glob;
        braces.is_runtime |= rest.is_runtime;
        self.braces(braces.raw, true, true);
    }
}
