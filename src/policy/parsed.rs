//! A call that is ready to be decided any number of times.

use crate::call::Call;
use crate::client::tools::ToolKind;
use crate::places::Places;
use crate::shell::Script;

/// A call with its command taken apart, which is half the work of deciding it.
pub struct Parsed<'a> {
    pub call: &'a Call,
    /// Absent for other tools, and for a command past the limits.
    pub(super) script: Option<Script<'a>>,
}

impl<'a> Parsed<'a> {
    /// Of `places` only the home folder counts.
    pub fn new(call: &'a Call, places: &Places) -> Self {
        let is_command = matches!(call.kind(), ToolKind::Bash | ToolKind::Monitor);
        let command = is_command.then(|| call.subject().unwrap_or_default().trim());
        Self { call, script: command.and_then(|command| Script::parse(command, &places.home).ok()) }
    }
}
