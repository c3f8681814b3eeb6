//! What a folder loads, and what a single file does not.

use serde_json::json;

use crate::support::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.settings("home/.claude/settings.json", json!({ "allow": ["Bash(user)"], "defaultMode": "dontAsk" }));
    scratch.settings(".claude/settings.json", json!({ "allow": ["Bash(project)"], "deny": ["Read(/a)"] }));
    scratch.settings(".claude/settings.local.json", json!({ "allow": ["Bash(local)"] }));
    scratch
}

#[test]
fn a_folder_merges_its_scopes_and_shows_each_origin() {
    let scratch = project();
    scratch.file("s.txt", "allow Bash(session)");
    let arguments =
        [".", "-", "--format", "jsonl", "--session", "s.txt", "--allowedTools", "Bash(a b),Read", "Bash(flag)"];
    let results = scratch.feed(&arguments, "user\nproject\nlocal\nsession\nflag\na b\nother").lines();
    let files: Vec<_> = results.iter().filter_map(|result| result["rule"]["file"].as_str()).collect();
    let expected = [
        "~/.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "s.txt",
        "--allow-tool",
        "--allow-tool",
    ];
    assert_eq!((files, &results[6]["outcome"]), (expected.to_vec(), &json!("deny")));
}

#[test]
fn scopes_are_never_merged_into_one_block() {
    let scratch = project();
    assert_eq!(scratch.run("export . --allow-tool Read").json()["permissions"]["allow"], json!(["Bash(project)"]));
    assert_eq!(scratch.run("export . --setting-sources local").json()["permissions"]["allow"], json!(["Bash(local)"]));
}

#[test]
fn a_file_stands_alone_but_keeps_the_project_of_its_place() {
    let scratch = project();
    scratch.settings("sub/.claude/settings.json", json!({ "deny": ["Read(/a)"] }));
    let calls = format!("user\nRead({})\nRead({})", scratch.path("sub/a").display(), scratch.path("a").display());
    assert_eq!(
        scratch.pipe("sub/.claude/settings.json - --format tsv", calls).column(0),
        ["unmatched", "deny", "unmatched"]
    );
}

#[test]
fn a_file_that_the_client_drops_is_dropped_loudly() {
    let scratch = project();
    scratch.file(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(local)",]}}"#);
    let run = scratch.pipe(". - --format tsv", "local");
    assert_eq!((run.code, run.column(0)), (1, vec!["allow"]));
    assert!(run.err.contains("trailing comma") && run.err.contains("deny rules included"));
    let lint = scratch.run("lint --format json");
    assert_eq!((lint.code, &lint.json()["findings"][0]["code"]), (1, &json!("dropped-file")));
    assert_eq!(scratch.run("export .").out, "");
}
