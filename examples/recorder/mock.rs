//! A server on loopback that plays the model, which asks for the case's calls one by one, and the MCP servers.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response, Server};

use crate::case::{Case, HOME, Probe};

/// The system prompt, by which the main conversation is told from the client's side requests.
pub const SYSTEM_PROMPT: &str = "permtest-recording";

pub struct Mock<'a> {
    pub case: &'a Case,
    /// The calls that are still to be asked for.
    pub waiting: &'a Mutex<VecDeque<usize>>,
    /// A file that the last call may have made. It must not change what later calls see.
    pub written: Option<PathBuf>,
}

impl Mock<'_> {
    pub fn serve(mut self, server: &Server) {
        for request in server.incoming_requests() {
            // The client hangs up on requests that it no longer needs.
            self.answer(request).ok();
        }
    }

    fn answer(&mut self, mut request: Request) -> Result<()> {
        if *request.method() != Method::Post {
            return Ok(request.respond(Response::empty(405))?);
        }
        let body: Value = serde_json::from_reader(std::io::BufReader::new(request.as_reader()))?;
        let (kind, text) = match request.url().strip_prefix("/mcp/") {
            Some(_) if body.get("id").is_none() => return Ok(request.respond(Response::empty(202))?),
            Some(server) => ("application/json", self.mcp(server, &body).to_string()),
            None if request.url().contains("count_tokens") => {
                ("application/json", json!({ "input_tokens": 1 }).to_string())
            }
            None => self.model(&body),
        };
        let header = Header::from_bytes("content-type", kind).map_err(|()| anyhow::anyhow!("bad header"))?;
        Ok(request.respond(Response::from_string(text).with_header(header))?)
    }

    fn mcp(&self, server: &str, request: &Value) -> Value {
        let prefix = format!("mcp__{server}__");
        let names: std::collections::BTreeSet<_> =
            self.case.calls.iter().filter_map(|probe| probe.tool.strip_prefix(&prefix)).collect();
        let tools: Vec<_> =
            names.iter().map(|name| json!({ "name": name, "inputSchema": { "type": "object" } })).collect();
        let result = match request["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": request["params"]["protocolVersion"],
                "serverInfo": { "name": server, "version": "0" },
                "capabilities": { "tools": {} },
            }),
            Some("tools/list") => json!({ "tools": tools }),
            Some("tools/call") => json!({ "content": [{ "type": "text", "text": "ok" }] }),
            _ => {
                return json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": -32601, "message": "no such method" } });
            }
        };
        json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })
    }

    fn model(&mut self, request: &Value) -> (&'static str, String) {
        let call = request["system"].to_string().contains(SYSTEM_PROMPT).then(|| self.next_call()).flatten();
        let stop = if call.is_some() { "tool_use" } else { "end_turn" };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let id =
            format!("msg_{}", call.as_ref().map_or(&json!("last"), |call| &call["id"]).as_str().unwrap_or_default());
        let mut message = json!({ "id": id, "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage });
        let mut block = call.unwrap_or_else(|| json!({ "type": "text", "text": "ok" }));
        if request["stream"] != true {
            (message["content"], message["stop_reason"]) = (json!([block]), stop.into());
            return ("application/json", message.to_string());
        }
        let delta = match stop {
            "tool_use" => {
                json!({ "type": "input_json_delta", "partial_json": std::mem::replace(&mut block["input"], json!({})).to_string() })
            }
            _ => json!({ "type": "text_delta", "text": std::mem::replace(&mut block["text"], "".into()) }),
        };
        let events = [
            ("message_start", json!({ "message": message })),
            ("content_block_start", json!({ "index": 0, "content_block": block })),
            ("content_block_delta", json!({ "index": 0, "delta": delta })),
            ("content_block_stop", json!({ "index": 0 })),
            ("message_delta", json!({ "delta": { "stop_reason": stop }, "usage": usage })),
            ("message_stop", json!({})),
        ];
        let stream = events.map(|(name, mut data)| {
            data["type"] = name.into();
            format!("event: {name}\ndata: {data}\n\n")
        });
        ("text/event-stream", stream.concat())
    }

    fn next_call(&mut self) -> Option<Value> {
        self.written.take().map(std::fs::remove_file);
        let number = self.waiting.lock().ok()?.pop_front()?;
        let probe = &self.case.calls[number];
        let path = probe.input.get("file_path").and_then(Value::as_str).map(|path| match path.strip_prefix("~/") {
            Some(rest) => PathBuf::from(HOME).join(rest),
            None => PathBuf::from(path),
        });
        self.written = path.filter(|path| path.symlink_metadata().is_err());
        Some(
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": probe.tool, "input": whole_input(probe) }),
        )
    }
}

/// The input, with the fields that its tool requires and that the case leaves out.
fn whole_input(probe: &Probe) -> Value {
    let mut input = match probe.tool.as_str() {
        "Write" => json!({ "content": "x" }),
        "Edit" => json!({ "old_string": "", "new_string": "x" }),
        "Grep" => json!({ "pattern": "x" }),
        "Glob" => json!({ "pattern": "*" }),
        "WebFetch" => json!({ "prompt": "x" }),
        "Agent" => json!({ "prompt": "x", "description": "x", "run_in_background": false }),
        "Monitor" => json!({ "description": "x", "timeout_ms": 1000 }),
        _ => json!({}),
    };
    probe.input.iter().for_each(|(field, value)| input[field] = value.clone());
    input
}
