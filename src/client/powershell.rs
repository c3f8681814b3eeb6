//! What is known of PowerShell rules. This comes from the client's documentation, not from recordings.

/// Each cmdlet with its aliases.
const ALIASES: &[(&str, &[&str])] = &[
    ("get-childitem", &["ls", "dir", "gci"]),
    ("get-content", &["cat", "type", "gc"]),
    ("get-item", &["gi"]),
    ("get-location", &["pwd", "gl"]),
    ("get-process", &["ps", "gps"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("remove-item", &["rm", "del", "erase", "rd", "rmdir", "ri"]),
    ("copy-item", &["cp", "copy", "cpi"]),
    ("move-item", &["mv", "move", "mi"]),
    ("rename-item", &["ren", "rni"]),
    ("new-item", &["ni"]),
    ("write-output", &["echo", "write"]),
    ("select-string", &["sls"]),
    ("stop-process", &["kill", "spps"]),
    ("start-process", &["start", "saps"]),
    ("invoke-expression", &["iex"]),
    ("invoke-webrequest", &["iwr"]),
    ("invoke-restmethod", &["irm"]),
];
/// Beginnings of commands that the client may run unasked, by checks that were not measured.
const MAYBE_READ_ONLY: &[&str] = &["get-", "test-", "select-", "write-", "resolve-", "set-location", "git ", "where"];

/// In lower case, with an alias replaced by its cmdlet.
pub fn canonical(command: &str) -> String {
    let command = command.to_lowercase();
    let end = command.find(' ').unwrap_or_else(|| command.strip_suffix(":*").unwrap_or(&command).len());
    match ALIASES.iter().find(|(_, aliases)| aliases.contains(&&command[..end])) {
        Some((cmdlet, _)) => format!("{cmdlet}{}", &command[end..]),
        None => command,
    }
}

/// One command with plain arguments: no operator, variable, block or redirection.
pub fn is_simple(command: &str) -> bool {
    !command.contains([';', '|', '&', '$', '(', ')', '{', '}', '<', '>', '`', '\n', '\r', '#'])
}

pub fn may_be_read_only(canonical: &str) -> bool {
    MAYBE_READ_ONLY.iter().any(|start| canonical.starts_with(start))
}
