//! Runs cargo on scratch programs that use this crate, and collects the compiler's errors as a user sees them.

use std::path::Path;
use std::process::Command;
use std::{env, fs, iter};

use serde_json::Value;

/// The longest error that we accept.
const MAX_LINES: usize = 20;

pub struct Diagnostic {
    /// The name of the program.
    pub program: String,
    /// The lines of the program that the error or its notes point at.
    pub lines: Vec<usize>,
    pub text: String,
}

/// Writes each `(name, source)` as a binary of a new package, and runs `cargo check`, `cargo build` or `cargo build --release` on them all.
pub fn errors(package: &str, subcommand: &str, programs: &[(String, String)]) -> Vec<Diagnostic> {
    let (library, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let root = scratch.join(package);
    if root.exists() {
        fs::remove_dir_all(&root).unwrap();
    }
    fs::create_dir_all(root.join("src/bin")).unwrap();
    let features: &[&str] = if cfg!(feature = "fft") { &["fft"] } else { &[] };
    let dependency = format!("shapebound = {{ path = {library:?}, features = {features:?} }}");
    let manifest =
        format!("[package]\nname = {package:?}\nedition = \"2024\"\n[dependencies]\n{dependency}\n[workspace]\n");
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
    fs::copy(library.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    for (name, source) in programs {
        fs::write(root.join(format!("src/bin/{name}.rs")), source).unwrap();
    }

    let output = Command::new(env!("CARGO"))
        .args(subcommand.split(' '))
        .args(["--bins", "--keep-going", "--offline", "--message-format=json"])
        .env("CARGO_TARGET_DIR", scratch.join("programs-target"))
        .env("CARGO_INCREMENTAL", "0")
        .current_dir(&root)
        .output()
        .unwrap();
    let records =
        str::from_utf8(&output.stdout).unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut errors: Vec<Diagnostic> = Vec::new();
    for record in records {
        let Some(new) = diagnostic(&record) else { continue };
        if record["message"]["level"] == "error" {
            errors.push(new);
        } else if let Some(error) = errors.iter_mut().rfind(|error| error.program == new.program) {
            // The notes on a constant that fails come as messages of their own.
            error.lines.extend(new.lines);
            error.text += &format!("\n\n{}", new.text);
        }
    }
    let ours = |error: &Diagnostic| programs.iter().any(|(name, _)| *name == error.program);
    let explained = output.status.success() || (!errors.is_empty() && errors.iter().all(ours));
    assert!(explained, "cargo failed outside the programs:\n{}", String::from_utf8_lossy(&output.stderr));
    errors
}

fn diagnostic(record: &Value) -> Option<Diagnostic> {
    let message = &record["message"];
    if message["level"] != "error" && message["level"] != "note" {
        return None;
    }
    let notes = message["children"].as_array()?;
    let spans = [message].into_iter().chain(notes).filter_map(|part| part["spans"].as_array()).flatten();
    // A span in one of our macros leads to the macro's call.
    let spans = spans.flat_map(|span| iter::successors(Some(span), |span| span["expansion"].get("span")));
    let in_program = spans.filter(|span| span["file_name"].as_str().is_some_and(|file| file.starts_with("src/bin")));
    Some(Diagnostic {
        program: record["target"]["name"].as_str()?.into(),
        lines: in_program.filter_map(|span| Some(span["line_start"].as_u64()? as usize)).collect(),
        text: message["rendered"].as_str()?.trim_end().into(),
    })
}

/// What is wrong with the text of an error, if anything.
pub fn flaw(text: &str) -> Option<&'static str> {
    let headline = text.lines().next().unwrap_or_default();
    if text.trim_end().lines().count() > MAX_LINES {
        Some("it is too long")
    } else if text.contains("UInt<") || text.contains("UTerm") {
        Some("it shows typenum")
    } else if ["the trait bound", "type mismatch resolving", "overflow evaluating"]
        .iter()
        .any(|raw| headline.contains(raw))
    {
        Some("it has no message of ours")
    } else {
        None
    }
}
