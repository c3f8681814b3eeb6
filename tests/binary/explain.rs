use serde_json::json;

use crate::support::Scratch;

fn explain(command: &str, more: &[&str]) -> crate::support::Run {
    let arguments =
        ["explain", command, "examples/rules.txt", "--cwd", "/ws/app", "--home", "/home/dev", "--mode", "default"];
    Scratch::with_examples().feed(&[&arguments, more].concat(), "")
}

#[test]
fn text() {
    let commands = [
        "git add . && npm run test:unit > /tmp/log",
        "sudo git push",
        "git log $BRANCH",
        "rm -rf ~",
        "(make)",
        "ls",
        "Edit(docs/a.md)",
    ];
    insta::assert_snapshot!(commands.map(|command| explain(command, &[]).out).join("\n-----\n"));
}

#[test]
fn a_remedy_does_stop_the_prompt() {
    for command in [
        "cargo test -q | sort > /tmp/out",
        "cat /etc/hosts ~/notes/*.md",
        "FOO=1 make\nls *.c",
        "foo $X",
        "WebFetch(https://a.io/b)",
    ] {
        let remedy = explain(command, &["--format", "json"]).json()["remedy"]["add"].take();
        let scratch = Scratch::new();
        scratch.settings("s.json", json!({ "allow": remedy }));
        let run = scratch
            .feed(&["explain", command, "s.json", "--cwd", "/ws/app", "--home", "/home/dev", "--format", "json"], "");
        assert_eq!(run.json()["verdict"], "allow", "{command}: {remedy}");
    }
}

#[test]
fn a_remedy_is_for_the_folder_of_the_call() {
    let call = json!({ "tool": "Edit", "input": { "file_path": "a.md" }, "cwd": "/ws/app/notes" });
    assert_eq!(explain(&call.to_string(), &["--format", "json"]).json()["remedy"]["add"], json!(["Edit(/notes/a.md)"]));
}
