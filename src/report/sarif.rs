//! Findings as SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::{Value, json};

use super::text::safe;
use crate::lint::{Code, Finding};

pub fn findings(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let check = |code: &Code| json!({ "id": code, "shortDescription": { "text": code.description() } });
    let driver = json!({
        "name": "permtest",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Code::value_variants().iter().map(check).collect::<Vec<_>>(),
    });
    let run = json!({ "tool": { "driver": driver }, "results": findings.iter().map(result).collect::<Vec<_>>() });
    super::json::document(
        out,
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}

fn result(finding: &Finding) -> Value {
    // In a SARIF message, brackets make a link.
    let text = safe(&finding.with_help()).replace("](", r"\](");
    let place = json!({
        "artifactLocation": { "uri": uri(finding.location.file()) },
        "region": { "startLine": finding.location.line() },
    });
    json!({ "ruleId": finding.code, "level": finding.severity, "message": { "text": text }, "locations": [{ "physicalLocation": place }] })
}

fn uri(file: &str) -> String {
    let encode =
        |name: &str| url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    file.split(std::path::is_separator).map(encode).collect::<Vec<_>>().join("/")
}
