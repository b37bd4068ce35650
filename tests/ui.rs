//! Compile errors. Each program in `ui-tests/` has one mistake, on the line that ends in `// fix: <the right line>`.
//!
//! Those in `check/` must fail under `cargo check`, and those in `build/` under `cargo build`. With its fix applied,
//! each must compile and run. Those named `fft_*` or `autodiff_*` need that feature, and a line such as
//! `// needs: half rand` names others.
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
const NEEDS: &str = "// needs: ";
/// The package that trybuild takes for its own. It is set only in the process that runs trybuild.
const PACKAGE: &str = "SHAPEBOUND_UI_PACKAGE";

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

    fn has_its_features(&self) -> bool {
        let by_name = self.name.split('_').take(1).filter(|word| ["fft", "autodiff"].contains(word));
        let by_line = self.source.lines().filter_map(|line| line.strip_prefix(NEEDS)).flat_map(str::split_whitespace);
        by_name.chain(by_line).all(|needed| compiler::FEATURES.split(',').any(|feature| feature == needed))
    }
}

fn is_chosen(name: &str) -> bool {
    env::var("SHAPEBOUND_UI").unwrap_or_default().split(',').any(|prefix| name.starts_with(prefix))
}

fn cases(folder: &str) -> Vec<Case> {
    // trybuild's package lacks a folder from which no case was chosen.
    let paths =
        fs::read_dir(Path::new("ui-tests").join(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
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
        .filter(Case::has_its_features)
        .collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

fn all_cases() -> Vec<Case> {
    let all: Vec<_> = ["check", "build"].into_iter().flat_map(cases).collect();
    assert!(!all.is_empty(), "`SHAPEBOUND_UI` matches no case that these features allow");
    all
}

fn snapshots_apply() -> bool {
    let version = compiler::rustc().arg("--version").output().unwrap();
    // These bring in names and impls that errors show.
    let has_features = cfg!(all(feature = "autodiff", feature = "complex", feature = "nalgebra"));
    (has_features && version.stdout.starts_with(SNAPSHOT_COMPILER.as_bytes())) || env::var_os("TRYBUILD").is_some()
}

/// An error's first line without its types, which compilers abbreviate in different ways.
fn wording(error: &str) -> String {
    error.lines().next().unwrap_or_default().split('`').step_by(2).collect()
}

/// Holds the errors of today's compiler to the standard, and their first lines to the snapshots'.
fn assert_standard(subcommand: &str) {
    let mut cases = cases(subcommand);
    // The limits of `Inline` are checked by methods that must stay small enough to inline.
    cases.retain(|case| cfg!(debug_assertions) || subcommand == "check" || !case.name.starts_with("inline_"));
    let programs: Vec<_> = cases.iter().map(|case| (case.name.clone(), case.source.clone())).collect();
    let errors = compiler::errors(subcommand, &programs);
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
fn mistakes_match_their_snapshots() {
    if env::var_os(PACKAGE).is_some() {
        // With no `pass` case trybuild only checks, which is what these must fail.
        drop(failing("check"));
        failing("build").pass("src/main.rs");
    } else if snapshots_apply() {
        run_trybuild();
        assert_snapshots_hold_one_short_error_at_the_mistake();
    } else {
        eprintln!(
            "The snapshots are those of {SNAPSHOT_COMPILER}x with all features, so only their first lines are compared. \
             To move them to this compiler, run `TRYBUILD=overwrite cargo test --all-features --test ui` and update \
             `SNAPSHOT_COMPILER`."
        );
        ["check", "build"].into_iter().for_each(assert_standard);
    }
}

/// The cases run when this is dropped.
fn failing(folder: &str) -> trybuild::TestCases {
    let run = trybuild::TestCases::new();
    cases(folder).iter().for_each(|case| run.compile_fail(&case.path));
    run
}

/// trybuild would build this package and every dependency twice more. So it runs on copies of the cases in an empty
/// package, where a wrapper of the compiler lends them the library that is built already.
fn run_trybuild() {
    assert!(compiler::errors("build", &[("wrapper".into(), include_str!("compiler/wrapper.rs").into())]).is_empty());
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-package");
    if package.exists() {
        fs::remove_dir_all(&package).unwrap();
    }
    let write = |path: &Path, text: &str| {
        fs::create_dir_all(package.join(path).parent().unwrap()).unwrap();
        fs::write(package.join(path), text).unwrap();
    };
    write("Cargo.toml".as_ref(), "[package]\nname = \"ui\"\nedition = \"2024\"\n[workspace]\n");
    write("src/lib.rs".as_ref(), "");
    write("src/main.rs".as_ref(), "fn main() {}");
    let cases = all_cases();
    for case in &cases {
        write(&case.path, &case.source);
        write(&case.path.with_extension("stderr"), &case.snapshot);
    }

    let status = Command::new(env::current_exe().unwrap())
        .args(["mistakes_match_their_snapshots", "--exact"])
        .current_dir(&package)
        .env(PACKAGE, &package)
        .env("CARGO_MANIFEST_DIR", &package)
        .env("CARGO_TARGET_DIR", package.join("target"))
        .env("RUSTC_WRAPPER", compiler::executable("wrapper"))
        .env("SHAPEBOUND_UI_ROOT", env!("CARGO_MANIFEST_DIR"))
        .env("SHAPEBOUND_UI_FLAGS", compiler::LIBRARY.join("\n"))
        .status();
    for case in &cases {
        let path = case.path.with_extension("stderr");
        let snapshot = fs::read_to_string(package.join(&path)).unwrap();
        if snapshot != case.snapshot {
            fs::write(path, snapshot).unwrap();
        }
    }
    assert!(status.unwrap().success(), "trybuild failed: see above");
}

#[test]
fn mistakes_run_once_they_are_fixed() {
    let cases = all_cases();
    let modules: String = cases.iter().map(|case| format!("mod {} {{\n{}}}\n", case.name, case.twin())).collect();
    let calls: String = cases.iter().map(|case| format!("{}::main();\n", case.name)).collect();
    let modules = modules.replace("fn main", "pub fn main");
    let twins = format!("#![allow(unused)]\n{modules}fn main() {{\n{calls}}}\n");
    let errors = compiler::errors("build", &[("twins".into(), twins)]);
    assert!(errors.is_empty(), "{}", errors.iter().map(|error| format!("{}\n\n", error.text)).collect::<String>());
    assert!(Command::new(compiler::executable("twins")).status().unwrap().success());
}

/// Without trybuild's flags, the compiler shortens long types and says so in more lines. An optimised build also inlines
/// a small method before it evaluates its check, and then no longer knows the call's line.
#[test]
#[ignore = "a second pass, which CI runs with --release"]
fn users_get_one_short_error_at_the_mistake() {
    ["check", "build"].into_iter().for_each(assert_standard);
}

#[test]
fn the_readme_quotes_real_errors() {
    let first_line = |name| {
        let snapshot = fs::read_to_string(format!("ui-tests/check/readme_{name}.stderr")).unwrap();
        snapshot.lines().next().unwrap().replace("_<", "<")
    };
    let quoted: Vec<_> = include_str!("../README.md").lines().filter(|line| line.starts_with("error[")).collect();
    assert_eq!(quoted, ["subscript", "pattern", "matmul"].map(first_line));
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
