//! Shell variables that the client knows something about.

use super::table::Table;

/// Variables that an allow rule looks past in `NAME=value command`.
#[rustfmt::skip]
const HARMLESS_PREFIXES: Table = Table::new(&[
    "NODE_ENV", "CI", "RUST_LOG", "RUST_BACKTRACE", "TZ", "NO_COLOR", "FORCE_COLOR", "TERM", "COLORTERM", "GOOS",
    "GOARCH", "GOEXPERIMENT", "GO111MODULE", "CGO_ENABLED", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTEST_DEBUG", "ANTHROPIC_API_KEY", "LANGUAGE", "LC_TIME", "CHARSET", "LS_COLORS",
    "LSCOLORS", "GREP_COLOR", "GREP_COLORS", "GCC_COLORS", "TIME_STYLE", "BLOCK_SIZE", "BLOCKSIZE", "CLICOLOR",
    "CLICOLOR_FORCE", "DEBIAN_FRONTEND", "GIT_TERMINAL_PROMPT",
]);
/// Harmless with a number.
const SIZES: Table = Table::new(&["COLUMNS", "LINES"]);
/// Harmless with the C locale or a UTF-8 one.
const LOCALES: Table = Table::new(&["LANG", "LC_ALL", "LC_CTYPE"]);

/// Variables that may stand inside a longer double-quoted text.
#[rustfmt::skip]
const QUOTABLE: Table = Table::new(&[
    "PWD", "USER", "PATH", "OLDPWD", "LOGNAME", "SHELL", "HOSTNAME", "UID", "EUID", "PPID", "RANDOM", "SECONDS",
    "LINENO", "TMPDIR", "BASH_VERSION", "BASHPID", "SHLVL", "HISTFILE", "IFS", "?", "$", "#", "-",
]);

/// Variables that change what later commands do, or that the shell has already exported.
#[rustfmt::skip]
const RESERVED: Table = Table::new(&[
    "PATH", "path", "HOME", "SHELL", "LANG", "IFS", "ENV", "BASH_ENV", "CDPATH", "UID", "USER", "PWD", "OLDPWD", "TMPDIR",
    "SHLVL", "_", "PS4", "HTTP_PROXY", "HTTPS_PROXY", "ANTHROPIC_API_KEY",
]);

/// Whether an allow rule looks past this `NAME=value`, as written.
pub fn is_harmless_prefix(assignment: &str) -> bool {
    let Some((name, value)) = assignment.split_once('=') else { return false };
    let is_simple =
        !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./:-".contains(&byte));
    let is_safe_locale = || {
        let value = value.to_ascii_lowercase();
        matches!(value.as_str(), "c" | "posix") || value.ends_with(".utf-8") || value.ends_with(".utf8")
    };
    is_simple
        && (HARMLESS_PREFIXES.lists(name)
            || SIZES.lists(name) && value.parse::<u32>().is_ok()
            || LOCALES.lists(name) && is_safe_locale())
}

pub fn is_quotable(name: &str) -> bool {
    QUOTABLE.lists(name)
}

pub fn is_reserved(name: &str) -> bool {
    RESERVED.lists(name) || name.starts_with("LD_") || name.starts_with("DYLD_")
}
