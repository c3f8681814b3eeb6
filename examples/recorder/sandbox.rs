//! Installs the client, and runs one case in a bubblewrap sandbox: no network, an empty environment, and nothing
//! writable that outlives it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::case::{Case, HOME, PROJECT};

/// Where the client is inside the sandbox.
pub const CLIENT: &str = "/opt/claude";

/// The client's program, which is fetched once and never started outside the sandbox.
pub fn install(release: &str) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/clients").join(release);
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let program = folder.join(format!("node_modules/@anthropic-ai/claude-code-linux-{processor}/claude"));
    if !program.exists() {
        fs::create_dir_all(&folder)?;
        let mut npm = Command::new("npm");
        npm.args(["install", "--ignore-scripts", &format!("@anthropic-ai/claude-code@{release}"), "--prefix"])
            .arg(&folder);
        ensure!(
            npm.stdout(std::io::stderr()).status().context("cannot run npm")?.success(),
            "npm could not install {release}"
        );
    }
    Ok(program)
}

/// The client's verdict on each call.
pub fn record(case: &Case, client: &Path) -> Result<Vec<Option<String>>> {
    let world = tempfile::tempdir()?;
    let mut furnished = case.clone();
    furnished.files.insert("/etc/passwd".into(), format!("dev:x:1000:1000::{HOME}:/bin/bash\n"));
    let trust = json!({ "projects": { PROJECT: { "hasTrustDialogAccepted": true } } });
    furnished.files.insert(format!("{HOME}/.claude.json"), trust.to_string());
    furnished.lay_out(world.path(), "")?;

    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-all", "--new-session", "--die-with-parent", "--clearenv", "--uid", "1000", "--gid", "1000"]);
    bwrap.args(["--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
    for folder in ["bin", "lib", "lib64"] {
        bwrap.args(["--symlink", &format!("usr/{folder}"), &format!("/{folder}")]);
    }
    for top in fs::read_dir(world.path())? {
        let top = top?;
        bwrap.arg("--bind").arg(top.path()).arg(Path::new("/").join(top.file_name()));
    }
    bwrap.arg("--ro-bind").arg(client).arg(CLIENT);
    bwrap.arg("--ro-bind").arg(std::env::current_exe()?).arg("/opt/recorder");
    bwrap.args(["--chdir", case.cwd(), "/opt/recorder", "--inside"]);

    let mut child =
        bwrap.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot run bwrap; install bubblewrap")?;
    serde_json::to_writer(child.stdin.take().context("no pipe to the sandbox")?, case)?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "case {} could not be recorded", case.id);
    Ok(serde_json::from_slice(&output.stdout)?)
}
