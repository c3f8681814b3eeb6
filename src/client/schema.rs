//! The settings whose type the client checks. One wrong value makes it drop the whole file.

use serde_json::Value;

use super::modes::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Text,
    Boolean,
    Positive,
    List,
    Texts,
    Object,
    Mode,
    OneOf(&'static [&'static str]),
    /// An object with a `command`.
    Command,
    /// A list of objects, each with a list of `hooks`.
    Hooks,
}

/// By path from the top of the file.
#[rustfmt::skip]
pub const SETTINGS: &[(&[&str], Type)] = &[
    (&["permissions"], Type::Object),
    (&["permissions", "allow"], Type::List),
    (&["permissions", "ask"], Type::List),
    (&["permissions", "deny"], Type::List),
    (&["permissions", "defaultMode"], Type::Mode),
    (&["permissions", "additionalDirectories"], Type::Texts),
    (&["permissions", "disableBypassPermissionsMode"], Type::OneOf(&["disable"])),
    (&["permissions", "disableAutoMode"], Type::OneOf(&["disable"])),
    (&["permissions", "denyInsteadOfPrompting"], Type::Boolean),
    (&["permissions", "blockReadsOutsideWorkingDirectories"], Type::Boolean),
    (&["permissions", "blockWritesOutsideWorkingDirectories"], Type::Boolean),
    (&["$schema"], Type::Text), (&["model"], Type::Text), (&["outputStyle"], Type::Text), (&["language"], Type::Text),
    (&["apiKeyHelper"], Type::Text), (&["plansDirectory"], Type::Text), (&["agent"], Type::Text),
    (&["includeCoAuthoredBy"], Type::Boolean), (&["enableAllProjectMcpServers"], Type::Boolean),
    (&["alwaysThinkingEnabled"], Type::Boolean), (&["disableAllHooks"], Type::Boolean),
    (&["respectGitignore"], Type::Boolean), (&["spinnerTipsEnabled"], Type::Boolean),
    (&["autoMemoryEnabled"], Type::Boolean), (&["useAutoModeDuringPlan"], Type::Boolean),
    (&["allowManagedPermissionRulesOnly"], Type::Boolean),
    (&["env"], Type::Object), (&["enabledPlugins"], Type::Object), (&["attribution"], Type::Object),
    (&["sandbox"], Type::Object), (&["sandbox", "enabled"], Type::Boolean),
    (&["disabledMcpjsonServers"], Type::Texts), (&["companyAnnouncements"], Type::Texts),
    (&["cleanupPeriodDays"], Type::Positive), (&["statusLine"], Type::Command),
    (&["autoUpdatesChannel"], Type::OneOf(&["latest", "stable", "rc"])),
    (&["hooks", "PreToolUse"], Type::Hooks),
];

/// The keys that mean something inside `permissions`.
pub fn permission_keys() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().filter_map(|(path, _)| if let ["permissions", key] = path { Some(*key) } else { None })
}

impl Type {
    pub fn admits(self, value: &Value) -> bool {
        let all = |test: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(test));
        match self {
            Self::Text => value.is_string(),
            Self::Boolean => value.is_boolean(),
            Self::Positive => value.as_u64().is_some_and(|number| number > 0),
            Self::List => value.is_array(),
            Self::Texts => all(Value::is_string),
            Self::Object => value.is_object(),
            Self::Mode => value.as_str().and_then(Mode::from_name).is_some(),
            Self::OneOf(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Self::Command => value["command"].is_string(),
            Self::Hooks => all(|matcher| matcher["hooks"].is_array()),
        }
    }

    pub fn description(self) -> String {
        match self {
            Self::Text => "a string".into(),
            Self::Boolean => "true or false".into(),
            Self::Positive => "a whole number above 0".into(),
            Self::List => "a list".into(),
            Self::Texts => "a list of strings".into(),
            Self::Object => "an object".into(),
            Self::Mode => format!("one of {}", Mode::ALL.map(Mode::name).join(", ")),
            Self::OneOf(words) => format!("\"{}\"", words.join("\" or \"")),
            Self::Command => "an object with a `command`".into(),
            Self::Hooks => "a list of objects that each have a list of `hooks`".into(),
        }
    }
}
