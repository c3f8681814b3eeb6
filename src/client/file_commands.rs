//! The commands whose paths the client checks, and where in their arguments the paths are.

use super::arguments::{Operands, is_flag, operands, values_of};
use super::read_only::sed_prints_lines;
use super::table::Table;
use super::wrappers::file_name;
use crate::shell::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Every operand of these is a path, even the value of a flag that [`value_flags`] does not list.
#[rustfmt::skip]
const READERS: Table = Table::new(&[
    "cd", "ls", "cat", "head", "tail", "wc", "diff", "stat", "sort", "file", "nl", "tac", "rev", "cmp", "comm", "md5sum",
    "sha1sum", "sha256sum", "od", "hexdump", "strings", "man", "uniq", "fold", "fmt", "pr", "expand", "unexpand",
    "numfmt", "tsort", "base64", "cut", "paste", "column",
]);
const WRITERS: Table = Table::new(&["tee", "cp", "mv", "rm", "rmdir", "mkdir", "touch"]);
/// The writers that acceptEdits mode runs without a rule.
pub const ACCEPTED_EDITS: Table = Table::new(&["cp", "rm", "rmdir", "mkdir", "touch"]);
pub const REMOVERS: Table = Table::new(&["rm", "rmdir"]);
pub const FOLDER_CHANGERS: Table = Table::new(&["cd", "pushd", "popd"]);

#[rustfmt::skip]
const SEARCH_VALUE_FLAGS: &[&str] = &[
    "-e", "--regexp", "-f", "--file", "-A", "-B", "-C", "-m", "-g", "-t", "-T", "--after-context", "--before-context",
    "--context", "--max-count", "--glob", "--type", "--type-not", "--max-depth", "--include", "--exclude", "--exclude-dir",
];
const FIND_PATH_FLAGS: &[&str] = &["-path", "-ipath", "-wholename", "-newer", "-anewer", "-cnewer", "-samefile"];
/// What `tee` may write to without a rule.
const STREAMS: Table = Table::new(&["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"]);

/// Whether a rule for a program also approves it behind `xargs`, which hands it arguments that nobody has checked.
pub fn is_safe_behind_xargs(words: &[Word]) -> bool {
    let Some(program) = words.first().map(Word::text) else { return false };
    let is_git_on_files = program == "git" && paths(words).is_some();
    !is_git_on_files
        && !WRITERS.lists(program)
        && !matches!(program, "sed" | "awk" | "sort" | "uniq" | "cd" | "rg" | "file")
}

/// Whether a command that names no path reads the current folder.
pub fn reads_current_folder(words: &[Word]) -> bool {
    let is_recursive = |flag: &str| flag == "--recursive" || !flag.starts_with("--") && flag.contains(['r', 'R']);
    match words[0].text() {
        "grep" | "egrep" | "fgrep" => words[1..].iter().any(|word| is_flag(word.text()) && is_recursive(word.text())),
        program => matches!(program, "ls" | "find" | "rg"),
    }
}

/// The name under which a program's paths are checked. Only the most destructive are known in any folder.
pub fn checked_name<'w>(program: &'w Word) -> &'w str {
    match file_name(program.text()) {
        name @ ("rm" | "rmdir" | "cp" | "mv" | "tee") => name,
        _ => program.text(),
    }
}

pub fn is_writer(words: &[Word]) -> bool {
    words.split_first().is_some_and(|(program, arguments)| {
        WRITERS.lists(checked_name(program)) || program.text() == "sed" && !sed_prints_lines(arguments)
    })
}

/// The flags of a program whose value the client does not take for an operand.
pub fn value_flags(program: &str) -> &'static [&'static str] {
    match program {
        "grep" | "egrep" | "fgrep" | "rg" => SEARCH_VALUE_FLAGS,
        "sed" => &["-e", "--expression", "-f", "--file"],
        "awk" | "gawk" | "mawk" | "nawk" => &["-F", "-v", "-f"],
        "cut" => &["-d", "-f", "-c", "-b", "--delimiter"],
        "column" => &["-c", "-i", "-l", "-o", "-p", "-r", "-s", "-C", "-E", "-H", "-N", "-O", "-R", "-T", "-W"],
        "pr" => &["-h", "-l", "-o", "-w", "-D", "-N", "-W"],
        "fmt" => &["-d", "-g", "-l", "-w"],
        "fold" => &["-w"],
        "tac" => &["-s"],
        "paste" | "numfmt" => &["-d"],
        "expand" | "unexpand" => &["-t"],
        _ => &[],
    }
}

/// How a command uses files, and which of its words name them.
pub fn paths<'w, 'a>(words: &'w [Word<'a>]) -> Option<(Access, Operands<'w, 'a>)> {
    let (program, arguments) = words.split_first()?;
    let program = checked_name(program);
    let mut paths = match program {
        "grep" | "egrep" | "fgrep" | "rg" => after_script(arguments, value_flags(program), &["-e", "--regexp"]),
        "sed" => after_script(arguments, value_flags(program), &["-e", "--expression"]),
        "awk" | "gawk" | "mawk" | "nawk" => after_script(arguments, value_flags(program), &[]),
        "jq" => jq(arguments),
        "find" => {
            let roots = arguments.iter().skip_while(|word| matches!(word.text(), "-H" | "-L" | "-P"));
            roots.take_while(|word| !is_flag(word.text())).chain(values_of(arguments, FIND_PATH_FLAGS)).collect()
        }
        "git" => match git_subcommand(arguments) {
            [subcommand, rest @ ..] if subcommand.text() == "diff" => {
                operands(rest, &["-S", "-G"]).into_iter().filter(|path| path.text() != "/dev/null").collect()
            }
            [subcommand, rest @ ..] if subcommand.text() == "grep" => after_script(rest, SEARCH_VALUE_FLAGS, &["-e"]),
            _ => return None,
        },
        _ if READERS.lists(program) || WRITERS.lists(program) => operands(arguments, value_flags(program)),
        _ => return None,
    };
    let writes = is_writer(words);
    paths.retain(
        |path| {
            if program == "tee" { !STREAMS.lists(path.text()) } else { writes || path.text() != "/dev/stdin" }
        },
    );
    Some((if writes { Access::Write } else { Access::Read }, paths))
}

/// The words from git's subcommand on.
fn git_subcommand<'w, 'a>(mut arguments: &'w [Word<'a>]) -> &'w [Word<'a>] {
    while let Some(option) = arguments.first().map(Word::text).filter(|word| is_flag(word)) {
        arguments = arguments.get(if matches!(option, "-C" | "-c") { 2 } else { 1 }..).unwrap_or_default();
    }
    arguments
}

/// The folder that a command's own options move it to.
pub fn own_folder<'w>(words: &'w [Word]) -> Option<&'w str> {
    let arguments = words.split_first().filter(|(program, _)| program.text() == "git")?.1;
    let options = &arguments[..arguments.len() - git_subcommand(arguments).len()];
    values_of(options, &["-C"]).last().map(Word::text)
}

/// The operands after the pattern or script, which is the first unless a flag gives it.
fn after_script<'w, 'a>(arguments: &'w [Word<'a>], value_flags: &[&str], script_flags: &[&str]) -> Operands<'w, 'a> {
    let mut paths = operands(arguments, value_flags);
    let script_files = ["-f", "--file"];
    let gives = |flags| values_of(arguments, flags).next().is_some();
    if !paths.is_empty() && !gives(script_flags) && !gives(&script_files) {
        paths.remove(0);
    }
    paths.extend(values_of(arguments, &script_files));
    paths
}

fn jq<'w, 'a>(arguments: &'w [Word<'a>]) -> Operands<'w, 'a> {
    let mut paths = Vec::new();
    let mut rest = arguments.iter();
    while let Some(word) = rest.next() {
        match word.text() {
            // The client skips one word where jq takes two, so it takes the filter for a file.
            "--arg" | "--argjson" | "--indent" => drop(rest.next()),
            flag if is_flag(flag) => {}
            _ => paths.push(word),
        }
    }
    paths.into_iter().skip(1).collect()
}
