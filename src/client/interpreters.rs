//! The allow rules that the client sets aside while its classifier is on, because they can run any code.

use crate::pattern::command::CommandPattern;
use crate::shell::Word;

/// Commands whose arguments are code, or name it.
#[rustfmt::skip]
const RUN_CODE: &[&str] = &[
    "python", "pypy", "node", "nodejs", "deno", "deno run", "bun", "tsx", "ruby", "perl", "php", "lua", "pwsh",
    "osascript", "bash", "sh", "zsh", "fish", "dash", "ssh", "eval", "exec", "env", "xargs", "sudo", "doas", "timeout",
    "nohup", "npx", "bunx", "npm run", "npm run-script", "npm exec", "npm x", "yarn run", "yarn exec", "yarn dlx",
    "pnpm run", "pnpm exec", "pnpm dlx", "bun run", "bun x",
];

pub fn is_suspended(pattern: &CommandPattern) -> bool {
    let head = pattern.shape.head().to_lowercase();
    let (first, arguments) = head.split_once(' ').unwrap_or((&head, ""));
    let program = first.rsplit('/').next().unwrap_or(first);
    if pattern.shape.stars() > 0 && !head.contains(' ') {
        // The star is in the program's name.
        let stem = without_version(program);
        let could_be = |name: &&str| !name.contains(' ') && name.starts_with(stem);
        return (!program.is_empty() || head.is_empty()) && RUN_CODE.iter().any(could_be);
    }
    let command = format!("{} {arguments}", without_version(program));
    RUN_CODE.iter().filter_map(|name| command.strip_prefix(name)).any(|rest| match rest.strip_prefix(' ') {
        None => rest.is_empty(),
        Some("") => true,
        // A dotted module is one program; `-m pytest` is not trusted to be.
        Some(options) => {
            let is_module = options.strip_prefix("-m ").is_some_and(|module| module.contains('.'));
            pattern.shape.stars() > 0 && options.starts_with('-') && !is_module
        }
    })
}

/// `python -c …`, `node -e …`
pub fn runs_inline_code(words: &[Word]) -> bool {
    matches!(words, [program, flag, ..] if RUN_CODE.contains(&without_version(program.text())) && matches!(flag.text(), "-c" | "-e"))
}

/// `python` for `python3.12`.
pub fn without_version(program: &str) -> &str {
    program.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.')
}
