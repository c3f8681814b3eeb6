//! Checks the paths that a command names or redirects to.

use super::decision::Ruling;
use super::{Check, Judge};
use crate::client::arguments::{is_flag, operands};
use crate::client::file_commands::{self, Access, FOLDER_CHANGERS, REMOVERS};
use crate::client::protected::{self, OwnFolder};
use crate::client::wrappers::{checked_command, program_name, start_for_deny};
use crate::limits;
use crate::places::Places;
use crate::rule::{Behavior, RuleId};
use crate::shell::{Part, Script, Word};

/// What the paths of one part come to.
#[derive(Default)]
pub(super) struct PathRuling {
    pub denial: Option<Ruling>,
    /// The gravest check that failed.
    pub objection: Option<Ruling>,
    /// A Read or Edit allow that was needed.
    pub grant: Option<RuleId>,
}

impl PathRuling {
    fn object(&mut self, check: Check, subject: &str) {
        if self.objection.as_ref().is_none_or(|noted| gravity(&Ruling::check(check)) > gravity(noted)) {
            self.objection = Some(Ruling::check(check).about(subject));
        }
    }
}

/// 0 for a check that a bare `Bash` allow overrides.
pub(super) fn gravity(ruling: &Ruling) -> u8 {
    match ruling.cause {
        super::Cause::Check(Check::Critical) => 3,
        super::Cause::Check(Check::BlockedOutside) => 2,
        super::Cause::Check(
            Check::Protected | Check::LinkOutside | Check::Shell(crate::shell::Obstacle::Background),
        ) => 1,
        _ => 0,
    }
}

/// What the `cd` commands of a script do.
#[derive(Default)]
pub(super) struct Moves {
    /// How many leave the current folder.
    count: usize,
    /// Where the command is certain to run: it is `cd ./dir` or `cd /dir`, and then only plain commands after `&&`.
    followed: Option<String>,
    /// Where those seen so far could lead, as any of them may fail. The last is where they lead if none does.
    folders: Vec<String>,
}

impl Moves {
    const MOST_FOLDERS: usize = 16;

    fn go(&mut self, folder: &str, places: &Places) {
        let from_last = self.folders.last().map(|last| places.resolve_from(last, folder));
        if self.folders.len() < Self::MOST_FOLDERS && folder.len() <= limits::PATH_BYTES {
            self.folders.extend(std::iter::once(places.resolve(folder)).chain(from_last));
        }
    }
}

/// How a path is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Operand(Access),
    Input,
    Output,
}

impl Judge<'_> {
    pub(super) fn moves(&self, script: &Script) -> Moves {
        let changes =
            |part: &&Part| checked_command(part.command()).first().is_some_and(|it| FOLDER_CHANGERS.lists(it.text()));
        let count = script.parts.iter().filter(changes).filter(|part| !self.stays(part)).count();
        let is_chain = || {
            let is_operator = |at: usize, piece: &&str| (at % 2 == 1) == (*piece == "&&");
            !script.parts.iter().any(|part| part.is_redirected)
                && script.starts_with_command
                && script.outline.len() == 2 * script.parts.len() - 1
                && script.outline.iter().enumerate().all(|(at, piece)| is_operator(at, piece))
                && script.outline.iter().step_by(2).zip(&script.parts).all(|(piece, part)| *piece == part.text)
        };
        let followed = match script.parts.first().map(|first| &first.words[..]) {
            Some([cd, folder])
                if count == 1
                    && cd.raw == "cd"
                    && (folder.text().starts_with('/') || folder.text().starts_with("./")) =>
            {
                is_chain().then(|| self.query.places.resolve(folder.text()))
            }
            _ => None,
        };
        Moves { count, followed, folders: Vec::new() }
    }

    /// `cd` to where the command already is, which the client leaves out.
    pub(super) fn stays(&self, part: &Part) -> bool {
        let is_here =
            |folder: &str| matches!(folder.trim_end_matches('/'), here if here == "." || here == self.query.places.cwd);
        !part.is_redirected && matches!(&part.words[..], [cd, folder] if cd.raw == "cd" && is_here(folder.text()))
    }

    pub(super) fn paths(&mut self, part: &Part, script: &Script, moves: &mut Moves) -> PathRuling {
        let mut ruling = PathRuling::default();
        let words = checked_command(part.command());
        let program = words.first().map_or("", Word::text);
        let has_moved = moves.count > 0;
        if let Some(path) = self.critical_removal(words, has_moved, script) {
            ruling.object(Check::Critical, path);
        }
        if script.is_opaque() {
            return ruling;
        }
        if FOLDER_CHANGERS.lists(program) && moves.count > 1 {
            ruling.object(Check::SeveralFolderChanges, part.text);
        }
        if has_moved
            && (program == "git"
                || program == "xargs" && start_for_deny(words).is_some_and(|at| words[at].text() == "git"))
        {
            ruling.object(Check::GitElsewhere, part.text);
        }
        if !self.query.checks_paths {
            return ruling;
        }
        for redirection in &part.redirections {
            if has_moved && (redirection.writes || !redirection.target.text().starts_with('/')) {
                ruling.object(Check::FilesElsewhere, part.text);
            }
            self.path(
                redirection.target.text(),
                if redirection.writes { Use::Output } else { Use::Input },
                has_moved && redirection.writes,
                moves,
                &mut ruling,
            );
        }
        self.operands(part, words, moves, &mut ruling);
        if let ("cd" | "pushd", [_, .., folder]) = (program, words) {
            moves.go(folder.text(), self.query.places);
        }
        ruling
    }

    fn operands(&mut self, part: &Part, words: &[Word], moves: &Moves, ruling: &mut PathRuling) {
        let Some((access, paths)) = file_commands::paths(words) else { return };
        let program = words[0].text();
        let mut flags = words[1..].iter().map(Word::text).filter(|word| is_flag(word));
        let refusal = match program {
            "cp" | "mv" if words.iter().any(|word| word.text().starts_with('-')) => Some(Check::CopyOptions),
            _ if moves.count > 0 && access == Access::Write && !paths.is_empty() => Some(Check::FilesElsewhere),
            "cd" if paths.len() > 1
                || paths.is_empty() && words.len() > 1 && words[1].text() != "-"
                || flags.any(|flag| !matches!(flag, "-P" | "-L" | "--")) =>
            {
                Some(Check::UncheckablePath)
            }
            _ => None,
        };
        refusal.into_iter().for_each(|check| ruling.object(check, part.text));
        let reads_here = paths.is_empty() && file_commands::reads_current_folder(words);
        let is_relative = reads_here || paths.iter().any(|path| !path.text().starts_with(['/', '~']));
        let is_lost = moves.count > 0 && moves.followed.is_none() && program != "cd";
        if is_lost && is_relative && self.restricts_reads(Behavior::Deny) {
            ruling.object(Check::ReadsElsewhere, part.text);
        }
        let is_refused = ruling.objection.is_some();
        let folder = file_commands::own_folder(words).or(moves.followed.as_deref().filter(|_| program != "cd"));
        // A file that is only named when the command runs may be read unchecked, but not written.
        let checked = paths.iter().enumerate().filter(|(_, path)| !path.is_runtime || access == Access::Write);
        for (at, path) in checked.map(|(at, path)| (at, path.text())) {
            // What these change or copy, they also read.
            if program == "sed" || matches!(program, "cp" | "mv") && at + 1 < paths.len() {
                self.deny_path(path, Access::Read, moves, ruling);
            }
            let moved = folder
                .filter(|_| !path.starts_with(['/', '~']))
                .map(|folder| self.query.places.resolve_from(&self.query.places.resolve(folder), path));
            self.path(moved.as_deref().unwrap_or(path), Use::Operand(access), is_refused, moves, ruling);
        }
        if program == "cd" && words.len() == 1 {
            self.outside(&self.target(self.query.places.home.clone()), "~", Use::Input, ruling);
        } else if reads_here {
            self.deny_path(".", access, moves, ruling);
        }
    }

    /// Looks for a deny on a path, both where the command starts and where it has moved to.
    fn deny_path(&mut self, written: &str, access: Access, moves: &Moves, ruling: &mut PathRuling) {
        let places = self.query.places;
        if !self.policy.index.denies_paths {
            return;
        }
        for folder in std::iter::once(&places.cwd).chain(&moves.folders) {
            let target = self.target(places.resolve_from(folder, written));
            let noted = self.matches.len();
            let deny = self.rules_for(access, &target).deny;
            self.keep_denies(noted);
            ruling.denial = ruling.denial.take().or_else(|| deny.map(|rule| Ruling::rule(rule).about(written)));
        }
    }

    /// Ask rules on paths do not reach commands, and an allow is a match only where it is needed.
    fn keep_denies(&mut self, from: usize) {
        let rules = &self.policy.rules;
        self.matches.extract_if(from.., |id| rules[*id].behavior != Behavior::Deny).for_each(drop);
    }

    /// `is_refused` says that the part already asks, so that only a deny can add anything.
    fn path(&mut self, written: &str, usage: Use, is_refused: bool, moves: &Moves, ruling: &mut PathRuling) {
        let writes = matches!(usage, Use::Output | Use::Operand(Access::Write));
        let has_glob = written.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{'));
        let is_other_home = written.starts_with('~') && written.len() > 1 && !written.starts_with("~/");
        if written.bytes().any(|byte| matches!(byte, b'$' | b'`'))
            || written.starts_with('=')
            || is_other_home
            || has_glob && usage != Use::Operand(Access::Read)
            || written.len() > limits::PATH_BYTES
        {
            return ruling.object(Check::UncheckablePath, written);
        }
        let path = if has_glob { glob_base(written) } else { written };
        self.deny_path(path, if writes { Access::Write } else { Access::Read }, moves, ruling);
        if is_refused {
            return;
        }
        let target = self.target(self.query.places.resolve(path));
        if writes && target.is_protected() {
            ruling.object(Check::Protected, written);
        } else if backs_out(written) || usage == Use::Output && written.starts_with('~') {
            ruling.object(Check::UncheckablePath, written);
        } else if target.is_linked() && !writes {
            self.outside(&target.real(), written, usage, ruling);
        } else {
            self.outside(&target, written, usage, ruling);
        }
    }

    /// Asks for a Read or Edit allow where one is needed.
    fn outside(&mut self, target: &super::files::Target, written: &str, usage: Use, ruling: &mut PathRuling) {
        let is_inside = self.is_inside(target);
        let (access, check) = match usage {
            Use::Output if is_inside && !self.accepts_edits() => (Access::Write, Check::Redirection),
            _ if is_inside => return,
            Use::Output | Use::Operand(Access::Write) => {
                (Access::Write, if self.escapes(target) { Check::LinkOutside } else { Check::WriteOutside })
            }
            _ if protected::own_folder(&target.path, self.query.places) == Some(OwnFolder::Readable) => return,
            _ if self.policy.context.switches.block_reads_outside => {
                return ruling.object(Check::BlockedOutside, written);
            }
            _ => (Access::Read, Check::ReadOutside),
        };
        let noted = self.matches.len();
        let allow = self.rules_for(access, target).allow;
        self.keep_denies(noted);
        self.matches.extend(allow);
        ruling.grant = ruling.grant.or(allow);
        if allow.is_none() {
            ruling.object(check, written);
        }
    }

    /// The operand of `rm` or `rmdir` that is, or could turn out to be, a critical path.
    fn critical_removal<'w>(&self, words: &'w [Word], has_moved: bool, script: &Script) -> Option<&'w str> {
        if !REMOVERS.lists(program_name(words.first()?.text()))
            || script.obstacle == Some(crate::shell::Obstacle::TooLong)
        {
            return None;
        }
        let is_critical = |word: &&Word| {
            let path = word.text();
            // `folder/*` empties the folder, which is as bad as removing it.
            let mut folder = path.trim_end_matches('/');
            while let Some(rest) = folder
                .strip_suffix('*')
                .map(|rest| rest.trim_end_matches('*'))
                .filter(|it| it.is_empty() || it.ends_with('/'))
            {
                folder = rest.trim_end_matches('/');
            }
            let is_emptied = folder.len() < path.trim_end_matches('/').len();
            if word.is_runtime {
                // With the variable unset, `$X/*` is `/*`.
                let is_whole = folder.starts_with(['$', '`']) && !folder.contains('/');
                return is_whole && (folder.len() < path.len() || path.starts_with("$(") || path.starts_with('`'));
            }
            let folder = if folder.is_empty() && path.starts_with('/') { "/" } else { folder };
            let is_relative = !path.starts_with(['/', '~']);
            !path.is_empty()
                && (has_moved && is_relative && is_emptied
                    || protected::is_critical(&self.query.places.resolve(folder), self.query.places))
        };
        operands(&words[1..], &[]).into_iter().find(is_critical).map(Word::text)
    }
}

/// The folder that a glob searches.
pub fn glob_base(pattern: &str) -> &str {
    let Some(wild) = pattern.find(['*', '?', '[', '{']) else { return pattern };
    pattern[..wild].rfind('/').map_or(".", |slash| &pattern[..slash.max(1)])
}

/// `a/../b`: where that leads depends on whether `a` is a link.
fn backs_out(path: &str) -> bool {
    path.contains("..") && path.split('/').skip_while(|name| matches!(*name, "" | "." | "..")).any(|name| name == "..")
}
