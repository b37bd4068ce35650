//! Compile errors. Each program in `ui-tests/` has one mistake, on the line that ends in `// fix: <the right line>`.
//!
//! Those in `check/` must fail under `cargo check`, and those in `build/` under `cargo build`. With its fix applied,
//! each must compile and run. Those named `fft_*` need that feature.
//!
//! `SHAPEBOUND_UI=cat_,stack_` keeps only the cases whose names start so, and `TRYBUILD=overwrite` writes snapshots.

#![cfg(feature = "std")]

mod compiler;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The compiler that wrote the `.stderr` snapshots. Others lay out the same messages in other ways.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.";
const FIX: &str = "// fix: ";

struct Case {
    path: PathBuf,
    name: String,
    source: String,
    /// The line of the mistake, from 1.
    line: usize,
    snapshot: String,
}

impl Case {
    fn twin(&self) -> String {
        self.source.lines().map(|line| format!("{}\n", line.split_once(FIX).map_or(line, |(_, fix)| fix))).collect()
    }
}

fn is_chosen(name: &str) -> bool {
    let has_feature = cfg!(feature = "fft") || !name.starts_with("fft_");
    has_feature && env::var("SHAPEBOUND_UI").unwrap_or_default().split(',').any(|prefix| name.starts_with(prefix))
}

fn cases(folder: &str) -> Vec<Case> {
    let paths = fs::read_dir(Path::new("ui-tests").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .filter(|path| is_chosen(path.file_stem().unwrap().to_str().unwrap()))
        .map(|path| {
            let source = fs::read_to_string(&path).unwrap();
            assert_eq!(source.matches(FIX).count(), 1, "{path:?} needs exactly one `{FIX}`");
            Case {
                name: path.file_stem().unwrap().to_str().unwrap().into(),
                line: 1 + source.lines().position(|line| line.contains(FIX)).unwrap(),
                snapshot: fs::read_to_string(path.with_extension("stderr")).unwrap_or_default(),
                source,
                path,
            }
        })
        .collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

fn snapshots_apply() -> bool {
    let version = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("--version").output().unwrap();
    version.stdout.starts_with(SNAPSHOT_COMPILER.as_bytes()) || env::var_os("TRYBUILD").is_some()
}

/// An error's first line without its types, which compilers abbreviate in different ways.
fn wording(error: &str) -> String {
    error.lines().next().unwrap_or_default().split('`').step_by(2).collect()
}

/// Holds the errors of today's compiler to the standard, and their first lines to the snapshots'.
fn assert_standard(subcommand: &str) {
    let folder = subcommand.split(' ').next().unwrap();
    let mut cases = cases(folder);
    // The limits of `Inline` are checked by methods that must stay small enough to inline.
    cases.retain(|case| !(subcommand.ends_with("--release") && case.name.starts_with("inline_")));
    if cases.is_empty() {
        return;
    }
    let programs: Vec<_> = cases.iter().map(|case| (case.name.clone(), case.source.clone())).collect();
    let errors = compiler::errors(&format!("ui-{}", subcommand.replace(" --", "-")), subcommand, &programs);
    let mut failures = String::new();
    for case in &cases {
        let own: Vec<_> = errors.iter().filter(|error| error.program == case.name).collect();
        let flaw = match own[..] {
            [error] if !error.lines.contains(&case.line) => Some("it is at another line"),
            [error] if wording(&error.text) != wording(&case.snapshot) => Some("its first line has changed"),
            [error] => compiler::flaw(&error.text),
            _ => Some("there is not exactly one error"),
        };
        if let Some(flaw) = flaw {
            failures += &format!("\n{}: {flaw}\n", case.name);
            own.iter().for_each(|error| failures += &format!("{}\n", error.text));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn mistakes_match_their_snapshots_and_twins_run() {
    let all = || cases("check").into_iter().chain(cases("build"));
    assert!(all().next().is_some(), "`SHAPEBOUND_UI` matches no case");
    let modules: String = all().map(|case| format!("mod {} {{\n{}}}\n", case.name, case.twin())).collect();
    let calls: String = all().map(|case| format!("{}::main();\n", case.name)).collect();
    let twins = Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins.rs");
    let modules = modules.replace("fn main", "pub fn main");
    fs::write(&twins, format!("#![allow(unused)]\n{modules}fn main() {{\n{calls}}}\n")).unwrap();

    if !snapshots_apply() {
        eprintln!(
            "The snapshots are those of {SNAPSHOT_COMPILER}x, so only their first lines are compared. To move them to \
             this compiler, run `TRYBUILD=overwrite cargo test --test ui` and update `SNAPSHOT_COMPILER`."
        );
        assert_standard("build");
        trybuild::TestCases::new().pass(&twins);
    } else {
        // With no `pass` case trybuild only checks, which is what these must fail.
        drop(failing("check"));
        failing("build").pass(&twins);
    }
    assert_snapshots_hold_one_short_error_at_the_mistake();
}

/// The cases run when this is dropped.
fn failing(folder: &str) -> trybuild::TestCases {
    let run = trybuild::TestCases::new();
    cases(folder).iter().for_each(|case| run.compile_fail(&case.path));
    run
}

#[test]
fn cargo_check_gives_one_short_error_at_the_mistake() {
    assert_standard("check");
}

/// Optimised builds inline a small method before they evaluate its check, and then no longer know the call's line.
#[test]
fn release_builds_give_one_short_error_at_the_mistake() {
    assert_standard("build --release");
}

fn assert_snapshots_hold_one_short_error_at_the_mistake() {
    for folder in ["check", "build"] {
        for Case { name, line, snapshot, .. } in cases(folder) {
            assert_eq!(snapshot.lines().filter(|line| line.starts_with("error")).count(), 1, "{name}");
            assert_eq!(compiler::flaw(&snapshot), None, "{name}");
            assert!(snapshot.contains(&format!("ui-tests/{folder}/{name}.rs:{line}:")), "{name} is at another line");
            assert!(!snapshot.contains("$RUST"), "{name} would change with the `rust-src` component");
        }
    }
}
