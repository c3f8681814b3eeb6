//! Runs inside the sandbox: starts the client against the mock, refuses each prompt, and notes each decision.

use std::collections::{BTreeSet, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value, json};

use crate::case::{Case, HOME};
use crate::mock::{Mock, SYSTEM_PROMPT};
use crate::sandbox::CLIENT;

/// The client starts every approved command through this program, which ignores it.
const SHELL_PREFIX: &str = "/tmp/run-nothing";
/// A longer conversation only gets slower.
const CALLS_PER_SESSION: usize = 150;
const SESSION_SECONDS: &str = "240";

pub fn play(case: &Case) -> Result<Vec<Option<String>>> {
    ensure!(Path::new(CLIENT).exists(), "--inside is only for the recorder's own sandbox");
    std::fs::write(SHELL_PREFIX, "#!/bin/sh\necho ok\n")?;
    std::fs::set_permissions(SHELL_PREFIX, PermissionsExt::from_mode(0o755))?;
    let server = tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let url = format!("http://{}", server.server_addr());
    let waiting = Mutex::new(VecDeque::new());
    let mut verdicts = vec![None; case.calls.len()];
    std::thread::scope(|scope| {
        scope.spawn(|| Mock { case, waiting: &waiting, written: None }.serve(&server));
        let numbers: Vec<_> = (0..case.calls.len()).collect();
        let played = numbers.chunks(CALLS_PER_SESSION).try_for_each(|numbers| {
            *waiting.lock().map_err(|_| anyhow!("the mock has failed"))? = numbers.iter().copied().collect();
            let mut client = start(case, &url)?;
            converse(&mut client, &mut verdicts)?;
            client.wait()?;
            anyhow::Ok(())
        });
        server.unblock();
        played
    })?;
    Ok(verdicts)
}

fn start(case: &Case, url: &str) -> Result<Child> {
    let (mcp, built_in): (BTreeSet<_>, BTreeSet<_>) = case
        .calls
        .iter()
        .map(|probe| probe.tool.as_str())
        .chain(["Bash", "Read", "Edit"])
        .partition(|tool| tool.starts_with("mcp__"));
    let server = |name: &str| (name.to_owned(), json!({ "type": "http", "url": format!("{url}/mcp/{name}") }));
    let servers: Map<_, _> = mcp.iter().filter_map(|tool| tool.split("__").nth(1)).map(server).collect();
    let mut client = Command::new("/usr/bin/timeout");
    client.args(["-s", "KILL", SESSION_SECONDS, CLIENT, "--print", "--verbose", "--no-session-persistence"]);
    client.args([
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--permission-prompt-tool",
        "stdio",
    ]);
    client.args(["--system-prompt", SYSTEM_PROMPT, "--permission-mode", case.mode()]);
    client.args([
        "--tools",
        &Vec::from_iter(built_in).join(","),
        "--mcp-config",
        &json!({ "mcpServers": servers }).to_string(),
    ]);
    client.args(case.flags("")).env_clear().envs([
        ("HOME", HOME),
        ("USER", "dev"),
        ("PATH", "/usr/bin"),
        ("SHELL", "/bin/bash"),
        ("CLAUDE_CODE_SHELL_PREFIX", SHELL_PREFIX),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_COMPACT", "1"),
        ("ANTHROPIC_API_KEY", "none"),
        ("ANTHROPIC_BASE_URL", url),
        // An approved WebFetch then fails at once, where it would otherwise wait for a network that is not there.
        ("HTTP_PROXY", url),
        ("HTTPS_PROXY", url),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    Ok(client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
}

/// Returns when the client has finished its turn. That closes its input, which ends it.
fn converse(client: &mut Child, verdicts: &mut [Option<String>]) -> Result<()> {
    let (mut input, output) = client.stdin.take().zip(client.stdout.take()).context("no pipes to the client")?;
    writeln!(input, "{}", json!({ "type": "user", "message": { "role": "user", "content": "start" } }))?;
    let mut note = |id: &Value, verdict: Option<&str>| {
        let slot = id.as_str().and_then(|id| verdicts.get_mut(id.strip_prefix("toolu_")?.parse::<usize>().ok()?));
        slot.filter(|slot| slot.is_none()).into_iter().for_each(|slot| *slot = verdict.map(str::to_owned));
    };
    for line in BufReader::new(output).lines() {
        let event: Value = serde_json::from_str(&line?)?;
        match event["type"].as_str() {
            Some("control_request") if event["request"]["subtype"] == "can_use_tool" => {
                note(&event["request"]["tool_use_id"], Some("ask"));
                let refusal = json!({ "behavior": "deny", "message": "no" });
                let response = json!({ "subtype": "success", "request_id": event["request_id"], "response": refusal });
                writeln!(input, "{}", json!({ "type": "control_response", "response": response }))?;
            }
            Some("user") if event["parent_tool_use_id"].is_null() => {
                for result in event["message"]["content"].as_array().into_iter().flatten() {
                    note(&result["tool_use_id"], verdict(result, &event["tool_result_meta"][0]["permission_decision"]));
                }
            }
            Some("result") => break,
            _ => {}
        }
    }
    Ok(())
}

fn verdict(result: &Value, decision: &Value) -> Option<&'static str> {
    let says = |words: &str| result["is_error"] == true && result["content"].to_string().contains(words);
    match decision["decision"].as_str() {
        // A subagent is checked as it starts.
        _ if says("denied by permission rule") => Some("deny"),
        _ if decision["reason_type"] == "classifier" => Some("classifier"),
        Some("accept") => Some("allow"),
        Some("reject") => Some("deny"),
        // A deny on a whole tool takes it away.
        _ => says("No such tool available").then_some("deny"),
    }
}
