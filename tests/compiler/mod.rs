//! Runs the compiler on scratch programs that use this crate, and collects its errors as a user sees them.
//!
//! The programs link the library that Cargo built for the running test, so that it is not built again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, iter, thread};

use serde_json::Value;

/// The longest error that we accept.
const MAX_LINES: usize = 20;
/// The crates that a program may name, where a feature has brought them in.
const CRATES: [&str; 4] = ["shapebound", "half", "num_complex", "rand"];
/// The library's features, with commas between them.
pub const FEATURES: &str = env!("SHAPEBOUND_FEATURES");

pub struct Diagnostic {
    /// The name of the program.
    pub program: String,
    /// The lines of the program that the error or its notes point at.
    pub lines: Vec<usize>,
    pub text: String,
}

/// The compiler's flags that lead to the library. Cargo lists its files when asked for this test again.
pub static LIBRARY: LazyLock<Vec<String>> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["test", "--no-run", "--offline", "--message-format=json", "--test", env!("CARGO_CRATE_NAME")])
        .args(["--no-default-features", "--features", FEATURES])
        .args((!cfg!(debug_assertions)).then_some("--release"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut flags = Vec::new();
    for record in records(&output.stdout) {
        let (Some(name), Some(file)) = (record["target"]["name"].as_str(), record["filenames"][0].as_str()) else {
            continue;
        };
        // criterion has an older `half` of its own.
        if CRATES.contains(&name) && !record["package_id"].to_string().contains("half@1.") {
            // The metadata lies beside the dependencies, under a name that no build with other features overwrites.
            let file = Path::new(record["filenames"][1].as_str().unwrap_or(file)).with_extension("rlib");
            flags.push(format!("--extern={name}={}", file.display()));
            flags.push(format!("-Ldependency={}", file.parent().unwrap().display()));
        }
    }
    flags
});

fn records(json_lines: &[u8]) -> impl Iterator<Item = Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}"));
    str::from_utf8(json_lines).unwrap().lines().map(parse)
}

pub fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}

/// Where [`errors`] leaves a program that it has built.
pub fn executable(name: &str) -> PathBuf {
    scratch().join(name).with_extension(env::consts::EXE_EXTENSION)
}

fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"))
}

/// Compiles each `(name, source)` as `cargo check` or `cargo build` would, in the profile of the running test.
pub fn errors(subcommand: &str, programs: &[(String, String)]) -> Vec<Diagnostic> {
    fs::create_dir_all(scratch()).unwrap();
    let share = programs.len().div_ceil(thread::available_parallelism().unwrap().get()).max(1);
    let compile_all = |programs: &[(String, String)]| -> Vec<_> {
        programs.iter().flat_map(|(name, source)| compile(subcommand, name, source)).collect()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = programs.chunks(share).map(|some| scope.spawn(|| compile_all(some))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn compile(subcommand: &str, name: &str, source: &str) -> Vec<Diagnostic> {
    let file = scratch().join(name).with_extension("rs");
    fs::write(&file, source).unwrap();
    // This runs in the package's folder, as the test does, and so finds the library's files to quote them.
    let output = rustc()
        .arg(&file)
        .args(["--edition=2024", "--error-format=json", "--out-dir"])
        .arg(scratch())
        .args((subcommand == "check").then_some("--emit=metadata"))
        .args((!cfg!(debug_assertions)).then_some("-Copt-level=3"))
        .args(&*LIBRARY)
        .output()
        .unwrap();
    let mut errors: Vec<Diagnostic> = Vec::new();
    for message in records(&output.stderr) {
        let (lines, text) =
            (lines_in(file.to_str().unwrap(), &message), message["rendered"].as_str().unwrap().trim_end());
        if message["level"] == "error" && !text.starts_with("error: aborting due to") {
            errors.push(Diagnostic { program: name.into(), lines, text: text.into() });
        } else if let Some(error) = errors.last_mut().filter(|_| message["level"] == "note") {
            // The notes on a constant that fails come as messages of their own.
            error.lines.extend(lines);
            error.text += &format!("\n\n{text}");
        }
    }
    assert_eq!(output.status.success(), errors.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    errors
}

/// The lines of `file` that a message or its notes point at.
fn lines_in(file: &str, message: &Value) -> Vec<usize> {
    let notes = message["children"].as_array().unwrap();
    let spans = [message].into_iter().chain(notes).filter_map(|part| part["spans"].as_array()).flatten();
    // A span in one of our macros leads to the macro's call.
    let spans = spans.flat_map(|span| iter::successors(Some(span), |span| span["expansion"].get("span")));
    spans.filter(|span| span["file_name"] == file).map(|span| span["line_start"].as_u64().unwrap() as usize).collect()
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
