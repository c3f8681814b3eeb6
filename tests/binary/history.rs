//! Transcripts, coverage and suggestions.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

fn call(id: &str, cwd: &str, command: &str) -> Value {
    let block = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
    json!({ "type": "assistant", "cwd": cwd, "message": { "content": [{ "type": "text", "text": "hi" }, block] } })
}

fn nested(line: Value) -> Value {
    json!({ "type": "progress", "cwd": "/ws/app", "data": { "type": "agent_progress", "message": line } })
}

fn refusal(id: &str) -> Value {
    let block = json!({ "type": "tool_result", "tool_use_id": id, "is_error": true, "content": "The user doesn't want to proceed." });
    json!({ "type": "user", "message": { "content": [block] } })
}

fn transcript(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn every_call_counts_once_in_its_own_folder() {
    let scratch = Scratch::new();
    let lines = [
        call("1", "/ws/app", "cat /ws/app/a"),
        call("1", "/ws/app", "cat /ws/app/a"),
        nested(nested(call("2", "/ws/app/sub", "cat ../a"))),
        call("3", "/ws/other", "cat /ws/app/a"),
        json!({ "type": "from-the-future" }),
    ];
    scratch.file("r.json", "{}").file("t/a.jsonl", transcript(&lines) + "{\"type\": \"assis");
    scratch.file("t/a/subagents/b.jsonl", transcript(&[call("2", "/ws/app", "ls"), call("4", "/ws/app", "pwd")]));
    let run = scratch.run("r.json t/a.jsonl --mode default --format tsv");
    assert_eq!((run.code, run.column(3)), (0, vec!["allow", "allow", "ask"]));
    assert!(run.err.contains("skipped 2 lines"));
    assert_eq!(scratch.run("r.json t --format tsv").out.lines().count(), 4);
}

#[test]
fn history_is_that_of_the_project_alone() {
    let scratch = Scratch::new();
    scratch.file("home/.claude/projects/-ws-my-app/a.jsonl", transcript(&[call("1", "/ws/my.app", "mine")]));
    scratch.file("home/.claude/projects/-ws-my-app-2/a.jsonl", transcript(&[call("2", "/ws/my.app-2", "other")]));
    assert_eq!(scratch.run(". --history --cwd /ws/my.app --format tsv").column(1), ["mine"]);
    assert!(scratch.run("suggest . --cwd /ws/my.app").out.contains("Bash(mine *)"));
    assert_eq!(scratch.run(". --history").code, 2);
}

#[test]
fn summary_and_coverage() {
    let run = Scratch::with_examples().run("examples/settings.json examples/session.jsonl --mode default --coverage");
    assert_snapshot!(run.transcript());
}

#[test]
fn a_history_becomes_a_regression_test_without_its_credentials() {
    let scratch = Scratch::with_examples();
    let lines = [
        call("1", "/ws/app", "cat /ws/app/a"),
        call("2", "/ws/app/b", "cat ../.env"),
        call("3", "/ws/app", "PGPASSWORD=swordfish psql"),
    ];
    for mode in ["", " --mode default", " --mode auto"] {
        let written = scratch.pipe(&format!("examples/settings.json - --format commands{mode}"), transcript(&lines));
        assert!(written.err.contains("left out 1 call") && !written.out.contains("swordfish"));
        let replayed = scratch.pipe(&format!("examples/settings.json -{mode}"), &written.out);
        assert!(replayed.code == 0 && replayed.out.contains("2 expectations met"), "{}", replayed.out);
    }
}

#[test]
fn a_compound_command_needs_all_of_its_rules() {
    let calls = "cargo fmt && cargo test -q\ncargo test --all\ncargo test a | tail -5\ncargo build && rm -rf a\nls";
    let advice = Scratch::new().file("r.json", "{}").pipe("suggest r.json - --format json", calls).json();
    let rules: Vec<_> =
        advice["suggestions"].as_array().unwrap().iter().map(|it| json!([it["rule"], it["prompts_saved"]])).collect();
    assert_eq!(rules, [json!(["Bash(cargo test *)", 2]), json!(["Bash(cargo fmt *)", 1])]);
    assert_eq!([&advice["prompts_before"], &advice["prompts_after"]], [4, 1]);
}

#[test]
fn nothing_dangerous_refused_or_flagged_is_proposed() {
    let commands = "bash -c a;sh a.sh;python3 -c a;node -e a;npx tsc;pnpm exec tsc;sudo make a;uv run python -c a;env make a;\
        rm a;git push;git -C a push;git reset --hard;gh api a;gh pr merge 1;curl a;npm publish;npm install a;docker run a;\
        proxy git push;tool;tool delete a;make release;git commit -m a;xargs rm;/bin/rm a;cargo publish;kubectl delete a;make build";
    let mut lines: Vec<_> = commands.split(';').map(|command| call(command, "/ws/app", command)).collect();
    lines.push(refusal("make build"));
    let scratch = Scratch::new();
    let advice = scratch
        .file("r.txt", "deny Bash(git commit --no-verify *)")
        .pipe("suggest r.txt - --format json", transcript(&lines));
    assert_eq!(advice.json()["suggestions"], json!([]));
}

#[test]
fn no_folder_that_holds_the_home_folder_is_proposed() {
    let proposed = |places: &str, read: &str| {
        let advice =
            Scratch::new().file("r.json", "{}").pipe(&format!("suggest r.json - --format json {places}"), read);
        advice.json()["suggestions"][0]["rule"].clone()
    };
    assert_eq!(proposed("--cwd /ws/app --home /home/dev", "Read(/tmp/a/b)"), "Read(//tmp/**)");
    assert_eq!(proposed("--cwd /ws/app --home /tmp/dev", "Read(/tmp/a/b)"), Value::Null);
    assert_eq!(proposed("--cwd /ws/app --home /home/dev", "Read(/ws/users/a)"), "Read(//ws/users/**)");
    assert_eq!(proposed("--cwd /ws/app --home /ws/users/dev", "Read(/ws/users/a)"), Value::Null);
}
