use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::Scratch;

fn fixed(name: &str, text: &str, options: &str) -> String {
    let scratch = Scratch::new();
    let arguments = format!("lint {name} --fix{options}");
    assert_ne!(scratch.file(name, text).run(&arguments).code, 2);
    let once = scratch.read(name);
    scratch.run(&arguments);
    assert_eq!(scratch.read(name), once, "a second run must change nothing");
    once
}

#[test]
fn every_other_byte_is_kept() {
    for (before, after) in [
        ("[\"Bash(a b)\",\r\n\t\"Bash(a *)\" , \"Bash(a c)\",\"Bash(a d)\" ]", "[\"Bash(a *)\"  ]"),
        ("[\n  \"Bash(a *)\",\n  \"Bash(a b)\",\n  \"Read\"\n]", "[\n  \"Bash(a *)\",\n  \"Read\"\n]"),
        ("[\n  \"Bash(x y)\"\n]", "[]"),
    ] {
        let file = |allow: &str| {
            format!("\u{feff}{{ \"é\":1.50, \"permissions\":{{\"deny\":[\"Bash(x *)\"],\"allow\": {allow}}}}}")
        };
        assert_eq!(fixed("s.json", &file(before), ""), file(after));
    }
    let text = "# mine\nallow Bash(a *)\n- allow: `Bash(a b)` # old\r\n\"ask\": [\"Bash(c d)\", \"Bash(c *)\", \"Bash(c e)\"]\n";
    assert_eq!(fixed("r.txt", text, ""), "# mine\nallow Bash(a *)\n\"ask\": [\"Bash(c *)\"]\n");
}

#[test]
fn what_could_change_an_outcome_is_kept() {
    let kept = "allow Bash(npm run *)\nallow Bash(npm run lint)\ndeny Write(a/**)\ndeny Bash(b)*\ndeny Read(//**)\n";
    assert_eq!(fixed("r.txt", kept, " --mode default"), kept);
    // This project is under home, but someone else's is not.
    let anchored = "deny Read(~/**)\ndeny Read(/secret)\n";
    assert_eq!(fixed("r.txt", anchored, " --home /home/dev --cwd /home/dev/app"), anchored);

    let scratch = Scratch::new();
    scratch.settings("home/.claude/settings.json", json!({ "allow": ["Bash(make *)"] }));
    scratch.settings(".claude/settings.json", json!({ "allow": ["Bash(make test)"] }));
    scratch.settings(".claude/settings.local.json", json!({ "allow": ["Bash(make lint)"] })).run("lint --fix");
    assert!(scratch.read(".claude/settings.json").contains("make test"));
    assert!(!scratch.read(".claude/settings.local.json").contains("make lint"));
}

#[test]
fn repairs_need_unsafe_fixes() {
    let text = "deny Write(/etc/**)\ndeny Edit(a)\ndeny Write(a)\nallow Bash(ls*)\n";
    assert_eq!(fixed("r.txt", text, " --unsafe-fixes"), "deny Edit(//etc/**)\ndeny Edit(a)\nallow Bash(ls *)\n");
}

#[test]
fn windows_paths_are_repaired_and_escapes_are_kept() {
    for (written, repaired) in [
        (r"secrets\key.pem", "secrets/key.pem"),
        (r"src\bin", "src/bin"),
        (r"C:\Users\bob\.ssh\**", "//c/Users/bob/.ssh/**"),
        (r"D:\\a\\**", "//d/a/**"),
        (r"app/\[id\]/**", r"app/\[id\]/**"),
    ] {
        let text = format!("deny Read({written})\n");
        assert_eq!(fixed("r.txt", &text, " --unsafe-fixes"), format!("deny Read({repaired})\n"));
    }
}

#[test]
fn mode_links_and_encoding_are_kept() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for is_hard in [false, true] {
        let scratch = Scratch::new();
        let (real, link) = (scratch.path("real.txt"), scratch.path("link.txt"));
        scratch.file("real.txt", utf16("allow Read\r\nallow Read\r\n"));
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        if is_hard { fs::hard_link(&real, &link) } else { symlink(&real, &link) }.unwrap();
        assert_eq!(scratch.run("lint link.txt --fix").code, 0);
        assert_eq!(fs::read(&real).unwrap(), utf16("allow Read\r\n"));
        assert_eq!((real.metadata().unwrap().permissions().mode() & 0o777, link.is_symlink()), (0o640, !is_hard));
    }
}

#[test]
fn a_dry_run_or_a_failed_write_leaves_the_file() {
    let (scratch, text) = (Scratch::new(), "allow Read\nallow Read\n");
    assert!(scratch.file("r.txt", text).run("lint r.txt --fix --dry-run").out.contains("- allow Read (line 2)"));
    fs::set_permissions(scratch.path("r.txt"), PermissionsExt::from_mode(0o444)).unwrap();
    assert_eq!((scratch.run("lint r.txt --fix").code, scratch.read("r.txt").as_str()), (2, text));
}
