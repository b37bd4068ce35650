//! A `RUSTC_WRAPPER` for `tests/ui.rs`, which lends trybuild's cases a library that was built elsewhere.
//!
//! It takes the library's folder and the flags that lead to it from the environment.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio, exit};

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let mut rustc = Command::new(&arguments[0]);
    rustc.args(&arguments[1..]).stdout(Stdio::inherit());

    let package = env::var("SHAPEBOUND_UI_PACKAGE").unwrap();
    if arguments.iter().any(|argument| argument.starts_with(&package) && argument.ends_with(".rs")) {
        // The library names its files by relative paths, and errors quote them.
        rustc.current_dir(env::var("SHAPEBOUND_UI_ROOT").unwrap());
        rustc.args(env::var("SHAPEBOUND_UI_FLAGS").unwrap().lines());
    }
    let output = rustc.output().unwrap();

    // trybuild expects those paths to be in its package. The text is JSON, and a path follows a colour or `closure@`.
    let mut text = String::from_utf8(output.stderr).unwrap();
    for before in ["[0m", "@"] {
        let [relative, absolute] = [Path::new(""), Path::new(&package)]
            .map(|folder| format!("{before}{}", folder.join("src").join("").display()).replace('\\', r"\\"));
        text = text.replace(&relative, &absolute);
    }
    eprint!("{text}");
    exit(output.status.code().unwrap_or(1));
}
