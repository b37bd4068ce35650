//! Takes the peers' times from a copy of this program that is built for this very processor.
//!
//! Generic code is compiled in the crate that uses it, so one program cannot give the flag to the peers alone.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::json;

use crate::row::Times;
use crate::timing;
use crate::workloads::{self, Workload};

pub struct NativePeers {
    copy: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl NativePeers {
    pub fn start() -> Self {
        let mut copy = Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--release", "--target-dir", "target/native", "--", "--serve-peers"])
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .env("RUSTFLAGS", "-C target-cpu=native")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("cargo starts");
        let answers = BufReader::new(copy.stdout.take().expect("a pipe")).lines();
        Self { copy, answers }
    }

    fn ask(&mut self, request: &str) -> Vec<(String, f64)> {
        writeln!(self.copy.stdin.as_ref().expect("a pipe"), "{request}").expect("the copy listens");
        let answer = self.answers.next().and_then(Result::ok).expect("the copy answers");
        serde_json::from_str(&answer).expect("a list of times")
    }

    /// Lowers each time in `least` to this workload's. Ours and the copy's peers take turns.
    pub fn measure(&mut self, workload: &Workload, least: &mut Times) {
        self.ask(workload.name);
        (workload.build)(&mut |mut row| {
            timing::rounds(|| {
                least.ours = row.ours.sample().min(least.ours);
                self.ask("time").iter().for_each(|(name, micros)| least.lower_peer(name, *micros));
            });
        });
        self.ask("done");
    }
}

impl Drop for NativePeers {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.copy.wait();
    }
}

/// The copy's side: a workload's name, then any number of `time`, then `done`. Each is answered with a list of times.
pub fn serve() {
    let mut lines = std::io::stdin().lines().map_while(Result::ok);
    while let Some(name) = lines.next() {
        let workload = workloads::all().find(|each| each.name == name).expect("a workload's name");
        (workload.build)(&mut |mut row| {
            println!("[]");
            while lines.next().is_some_and(|line| line == "time") {
                println!("{}", json!(row.sample_peers()));
            }
        });
        println!("[]");
    }
}
