//! Times shapebound beside ndarray, candle, nalgebra, glam and faer. docs/performance.md has the method and the results.

mod input;
mod native;
mod row;
mod timing;
mod workloads;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};

use native::NativePeers;
use row::Times;
use serde_json::{Value, json};
use workloads::Workload;

const USAGE: &str =
    "usage: shapebound-peers [--json] [--threads N] [--native-peers] [NAME...]
A NAME keeps the workloads that start with it.
--native-peers builds a second copy with `-C target-cpu=native`, and takes the peers' times from that and ours from this.";

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (mut mode, mut thread_counts, mut names) = (None, vec![1, 2], Vec::new());
    let mut native_peers = false;
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--json" | "--measure" | "--serve" | "--serve-peers" => mode = Some(argument),
            "--native-peers" => native_peers = true,
            "--threads" => thread_counts = arguments.next().and_then(|count| count.parse().ok()).into_iter().collect(),
            _ => names.push(argument),
        }
    }
    let named = |name: &String, workload: &Workload| workload.name.starts_with(name);
    if thread_counts.is_empty() || !names.iter().all(|name| workloads::all().any(|each| named(name, each))) {
        eprintln!("{USAGE}");
        return ExitCode::FAILURE;
    }
    let chosen = workloads::all().filter(|each| {
        names.iter().any(|name| named(name, each)) || names.is_empty() && !each.name.starts_with("aside")
    });
    match mode.as_deref() {
        Some("--measure") => measure(&chosen.collect::<Vec<_>>(), native_peers.then(NativePeers::start)),
        Some("--serve") => serve(),
        Some("--serve-peers") => native::serve(),
        json => {
            for threads in thread_counts {
                if !report(threads, &names, json.is_some(), native_peers) {
                    return ExitCode::FAILURE;
                }
            }
        }
    }
    ExitCode::SUCCESS
}

/// Where a buffer lies can change a time by a third, so each pass makes every input anew.
fn measure(workloads: &[&Workload], mut native: Option<NativePeers>) {
    const PASSES: usize = 3;
    let mut times: Vec<Times> = workloads.iter().map(|_| Times::default()).collect();
    for pass in 1..=PASSES {
        for (workload, least) in workloads.iter().zip(&mut times) {
            match &mut native {
                Some(native) => native.measure(workload, least),
                None => (workload.build)(&mut |row| row.measure(least)),
            }
            if pass == PASSES {
                let (name, threads) = (workload.name, rayon::current_num_threads());
                println!("{}", json!({"workload": name, "threads": threads, "ours": least.ours, "peers": least.peers}));
            }
        }
    }
}

/// Lets python_peers.py interleave its own timings with ours. A workload's name is answered with a sample of the
/// result, and each following `time` with one batch's microseconds, until `done`.
fn serve() {
    let mut lines = std::io::stdin().lines().map_while(Result::ok);
    while let Some(name) = lines.next() {
        let workload = workloads::all().find(|each| each.name == name).expect("a workload's name");
        (workload.build)(&mut |mut row| {
            let step = row.result.len().div_ceil(997);
            println!("{}", json!({"step": step, "values": row.result.iter().step_by(step).collect::<Vec<_>>()}));
            while lines.next().is_some_and(|line| line == "time") {
                println!("{}", row.ours.sample());
            }
        });
    }
}

/// Each crate reads its thread count once, so each count gets a process of its own. Returns whether that succeeded.
fn report(threads: usize, names: &[String], as_json: bool, native_peers: bool) -> bool {
    let mut child = Command::new(std::env::current_exe().expect("this program's path"))
        .arg("--measure")
        .args(native_peers.then_some("--native-peers"))
        .args(names)
        .envs(["RAYON", "CANDLE", "MATMUL"].map(|pool| (format!("{pool}_NUM_THREADS"), threads.to_string())))
        .stdout(Stdio::piped())
        .spawn()
        .expect("this program starts");
    let lines = BufReader::new(child.stdout.take().expect("a pipe")).lines().map_while(Result::ok);
    if as_json {
        lines.for_each(|line| println!("{line}"));
    } else {
        print_table(threads, lines.map(|line| serde_json::from_str(&line).expect("a line of JSON")));
    }
    child.wait().is_ok_and(|status| status.success())
}

fn print_table(threads: usize, rows: impl Iterator<Item = Value>) {
    const PEERS: [&str; 5] = ["ndarray", "candle", "nalgebra", "glam", "faer"];
    let cell = |micros: f64| format!("{micros:>10.0$}", (2.0 - micros.log10().floor()).max(0.0) as usize);
    let peer_names = PEERS.map(|peer| format!("{peer:>10}")).concat();
    println!("\n{threads} thread(s), microseconds\n{:22}{:>10}{peer_names}{:>8}", "workload", "ours", "lead");
    let leads = rows.map(|row| {
        let (name, ours) = (row["workload"].as_str().expect("a name"), row["ours"].as_f64().expect("a time"));
        let peers: BTreeMap<String, f64> = serde_json::from_value(row["peers"].clone()).expect("times");
        let lead = peers.values().copied().fold(f64::INFINITY, f64::min) / ours;
        let cells = PEERS.map(|peer| peers.get(peer).map_or(format!("{:>10}", "-"), |&micros| cell(micros))).concat();
        println!("{name:22}{}{cells}{lead:>7.2}x", cell(ours));
        (lead, name.to_owned())
    });
    let mut leads: Vec<(f64, String)> = leads.collect();
    leads.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((worst, name)) = leads.first() {
        let mean = timing::geometric_mean(leads.iter().map(|(lead, _)| *lead));
        let median = leads[(leads.len() - 1) / 2].0.midpoint(leads[leads.len() / 2].0);
        println!("leads: geometric mean {mean:.2}x, median {median:.2}x, worst {worst:.2}x ({name})");
    }
}
