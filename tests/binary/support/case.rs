//! A recorded case: settings, files and calls, with what the real client decided.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/ws/app";
const SETTINGS_FILES: &[(&str, &str)] = &[
    ("managed", "/etc/claude-code/managed-settings.json"),
    ("user", "/home/dev/.claude/settings.json"),
    ("project", "/ws/app/.claude/settings.json"),
    ("local", "/ws/app/.claude/settings.local.json"),
    ("flag", "/ws/flag/settings.json"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    /// By scope. A string is written as it is.
    pub settings: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// A path that ends in `/` is a folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub symlinks: BTreeMap<String, String>,
    pub calls: Vec<Probe>,
    /// The release that was recorded.
    #[serde(default)]
    pub client: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub tool: String,
    pub input: Map<String, Value>,
    /// Absent if the call never reached a permission check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// What permtest says, where it is known to differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
}

/// The recordings that belong to the project.
pub fn probe_files() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/probes"))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

pub fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let cases = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
    cases.with_context(|| format!("cannot read the cases in {}", path.display()))
}

impl Case {
    pub fn mode(&self) -> &str {
        self.mode.as_deref().unwrap_or("default")
    }

    pub fn cwd(&self) -> &str {
        self.cwd.as_deref().unwrap_or(PROJECT)
    }

    /// Every file of the case, by its path in the case's world.
    pub fn all_files(&self) -> BTreeMap<String, String> {
        let mut files = self.files.clone();
        for (path, settings) in
            SETTINGS_FILES.iter().filter_map(|(scope, path)| Some((path, self.settings.get(*scope)?)))
        {
            files.insert((*path).to_owned(), settings.as_str().map_or_else(|| settings.to_string(), str::to_owned));
        }
        files
    }

    /// The flags that the client and permtest both take, with the case's world under `root`.
    pub fn flags(&self, root: &str) -> Vec<String> {
        let settings = self
            .settings
            .contains_key("flag")
            .then(|| ["--settings".to_owned(), format!("{root}/ws/flag/settings.json")]);
        settings.into_iter().flatten().chain(self.args.iter().cloned()).collect()
    }

    /// Writes the case's world under `root`. Links point to their targets under `link_root`.
    pub fn lay_out(&self, root: &Path, link_root: &str) -> Result<()> {
        let place = |path: &str| root.join(path.trim_start_matches('/'));
        for folder in [HOME, self.cwd(), "/ws/app/.git/objects", "/ws/app/.git/refs"] {
            fs::create_dir_all(place(folder))?;
        }
        fs::write(place("/ws/app/.git/HEAD"), "ref: refs/heads/main\n")?;
        for (path, text) in self.all_files() {
            fs::create_dir_all(place(&path[..path.rfind('/').unwrap_or(0)]))?;
            if !path.ends_with('/') {
                fs::write(place(&path), text)?;
            }
        }
        for (link, target) in &self.symlinks {
            std::os::unix::fs::symlink(format!("{link_root}{target}"), place(link))?;
        }
        Ok(())
    }
}
