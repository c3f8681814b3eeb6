//! permtest must say what the real client said in each recording.

use serde_json::json;

use crate::support::Scratch;
use crate::support::case::{Case, HOME, probe_files, read_cases};

fn outcomes(case: &Case) -> Vec<String> {
    let scratch = Scratch::new();
    let root = scratch.path("").display().to_string().trim_end_matches('/').to_owned();
    case.lay_out(root.as_ref(), &root).unwrap();
    // Most cases can be anchored where they were recorded. Those that depend on real places are moved, paths and all.
    let has_folder = case.files.keys().any(|path| path.starts_with("/ws/app/") && path.ends_with('/'));
    let is_moved = has_folder || !case.symlinks.is_empty() || case.cwd.is_some() || case.settings.contains_key("flag");
    let relocate = |text: &str| match is_moved {
        true => text.replace("/ws/", &format!("{root}/ws/")).replace(HOME, &format!("{root}{HOME}")),
        false => text.to_owned(),
    };
    let mut arguments = vec![format!("{root}{}", case.cwd()), "-".into(), "--mode".into(), case.mode().into()];
    arguments.extend(["--setting-sources", "project,local", "--home", &relocate(HOME)].map(String::from));
    arguments.extend(["--cwd".into(), relocate(case.cwd())]);
    arguments.extend(case.flags(&root));
    for (path, text) in case.all_files() {
        let flag = [("/etc/claude-code/", "--managed"), ("/home/dev/.claude/settings.json", "--user")]
            .into_iter()
            .find(|it| path.starts_with(it.0));
        arguments.extend(flag.into_iter().flat_map(|(_, flag)| [flag.to_owned(), format!("{root}{path}")]));
        if path.ends_with(".json") {
            scratch.file(&path[1..], relocate(&text));
        }
    }
    let calls: String =
        case.calls.iter().map(|probe| format!("{}\n", json!({ "tool": probe.tool, "input": probe.input }))).collect();
    let [full, brief] = ["--format=jsonl", "--format=tsv"]
        .map(|format| scratch.feed(&[&arguments[..], &[format.to_owned()]].concat(), relocate(&calls)));
    let results = full.lines();
    assert_eq!(results.len(), case.calls.len(), "{}: {}", case.id, full.err);
    let field = |name: &str| results.iter().map(|result| result[name].as_str().unwrap()).collect::<Vec<_>>();
    // TSV leaves work undone that it does not need, and must not differ for that.
    assert_eq!([brief.column(0), brief.column(3)], [field("verdict"), field("outcome")], "{}", case.id);
    field("outcome").into_iter().map(str::to_owned).collect()
}

#[test]
fn outcomes_are_those_of_the_client() {
    let mut wrong = Vec::new();
    let mut calls = 0;
    for case in probe_files().unwrap().iter().flat_map(|file| read_cases(file).unwrap()) {
        assert_eq!(case.client, permtest::client::RELEASE, "{}", case.id);
        for (probe, outcome) in case.calls.iter().zip(outcomes(&case)) {
            let Some(verdict) = &probe.verdict else { continue };
            calls += 1;
            // Even a known gap may not be false comfort.
            if probe.gap.as_ref().unwrap_or(verdict) != &outcome || outcome == "deny" && verdict == "allow" {
                wrong.push(format!("{}: client {verdict}, permtest {outcome}: {}", case.id, json!(probe.input)));
            }
        }
    }
    assert!(calls > 10_000);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
