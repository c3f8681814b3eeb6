//! The formats with one line for each call.

use std::io;

use serde::Serialize;

use super::json::{self, ResultJson};
use super::text::push_safe;
use crate::call::Call;
use crate::input::commands::{Entry, Expectation};
use crate::policy::{Decision, Policy};
use crate::secret;

/// Verdict, call, deciding rule and outcome. An absent rule or outcome is an empty field.
pub fn tsv(entry: &Entry, decision: &Decision, policy: &Policy) -> Vec<u8> {
    let call = entry.call.short_form();
    let rule = decision.rule.map_or("", |id| &policy.rules[id].text);
    let mut line = String::with_capacity(call.len() + call.len() / 8 + rule.len() + 32);
    line.extend([decision.verdict.name(), "\t"]);
    for field in [&call, rule] {
        push_safe(&mut line, field);
        line.push('\t');
    }
    line.extend([decision.outcome.map_or("", |outcome| outcome.name()), "\n"]);
    line.into_bytes()
}

/// The result as JSON, without a line end.
pub fn result(entry: &Entry, decision: &Decision, policy: &Policy) -> io::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(1024);
    json::compact(&mut line, &ResultJson::new(entry, decision, policy))?;
    Ok(line)
}

/// A line of a commands file that expects today's result. Empty for a call that holds a credential.
pub fn command(entry: &Entry, decision: &Decision, policy: &Policy) -> io::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        call: &'a Call,
        expect: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cwd: Option<&'a String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        project: Option<&'a String>,
    }
    let mut entry = entry.clone();
    entry.slim(policy);
    let mut line = Vec::new();
    if !secret::is_in_fields(entry.call.input.iter()) {
        let (cwd, project) = (entry.cwd.as_ref(), entry.project.as_ref().filter(|_| entry.cwd.is_some()));
        json::compact(&mut line, &Line { call: &entry.call, expect: Expectation::of(decision).name(), cwd, project })?;
        line.push(b'\n');
    }
    Ok(line)
}
