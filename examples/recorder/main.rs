//! Asks the real Claude Code what it decides for each recorded call, and lists what has changed.
//!
//! `docs/client-releases.md` says how to run it. It is no part of the `permtest` binary.

#[path = "../../tests/binary/support/case.rs"]
mod case;
mod mock;
mod sandbox;
mod session;

use std::io::{Write, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use permtest::call::Call;
use permtest::report::text::first_line;

use crate::case::Case;

/// Record what Claude Code decides, in a sandbox with no network, and list the verdicts that changed
#[derive(Parser)]
struct Arguments {
    /// Files of cases; without any, all of tests/probes
    files: Vec<PathBuf>,
    /// The release to install from npm and ask
    #[arg(long, default_value = permtest::client::RELEASE)]
    release: String,
    /// Save the new verdicts in the files
    #[arg(long)]
    write: bool,
    /// Play one case from standard input; this is how the sandbox starts the program
    #[arg(long, hide = true)]
    inside: bool,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    if arguments.inside {
        let verdicts = session::play(&serde_json::from_reader(stdin().lock())?)?;
        serde_json::to_writer(stdout().lock(), &verdicts)?;
        return Ok(ExitCode::SUCCESS);
    }
    let client = sandbox::install(&arguments.release)?;
    let files = if arguments.files.is_empty() { case::probe_files()? } else { arguments.files };
    let (mut calls, mut changes) = (0, 0);
    for file in files {
        let mut lines = Vec::new();
        let record = |case: Case| sandbox::record(&case, &client).map(|verdicts| (case, verdicts));
        permtest::parallel::in_order(case::read_cases(&file)?.into_iter().map(Ok), record, |recorded| {
            let (mut case, verdicts) = recorded?;
            calls += verdicts.len();
            changes += update(&mut case, verdicts);
            case.client.clone_from(&arguments.release);
            Ok(writeln!(lines, "{}", serde_json::to_string(&case)?)?)
        })?;
        if arguments.write {
            std::fs::write(&file, lines)?;
        }
    }
    println!("{changes} of {calls} verdicts changed in {}", arguments.release);
    Ok(if changes > 0 && !arguments.write { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Takes the new verdicts, lists those that differ, and counts them.
fn update(case: &mut Case, verdicts: Vec<Option<String>>) -> usize {
    let mut changes = 0;
    for (probe, verdict) in case.calls.iter_mut().zip(verdicts).filter(|(probe, verdict)| probe.verdict != *verdict) {
        let call = Call { tool: probe.tool.clone(), input: probe.input.clone().into_iter().collect() };
        let [old, new] = [&probe.verdict, &verdict].map(|verdict| verdict.as_deref().unwrap_or("(none)"));
        println!("{}: {old} -> {new}: {}", case.id, first_line(&call.short_form(), 100));
        (probe.verdict, probe.gap) = (verdict, None);
        changes += 1;
    }
    changes
}
