//! Times whole programs on shapebound and as plain loops. README.md has the method.

mod inputs;
mod loops;
mod ours;
mod version;

use std::io::{self, Write};
use std::process::ExitCode;

use inputs::Inputs;
use version::Version;

const USAGE: &str = "usage: shapebound-programs [--scale FACTOR] [NAME...]";
const ROUNDS: usize = 5;

fn main() -> io::Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let (mut serving, mut scale, mut names) = (false, Some(1.0), Vec::new());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--serve" => serving = true,
            "--scale" => scale = arguments.next().and_then(|factor| factor.parse().ok()),
            _ => names.push(argument),
        }
    }
    let known: Vec<&str> = loops::PROGRAMS.iter().map(|&(name, _)| name).collect();
    let Some(scale) = scale.filter(|&scale| scale > 0.0 && names.iter().all(|name| known.contains(&name.as_str())))
    else {
        eprintln!("{USAGE}\nThe names: {}", known.join(" "));
        return Ok(ExitCode::FAILURE);
    };
    for program in known.into_iter().filter(|program| names.is_empty() || names.iter().any(|name| name == program)) {
        let inputs = inputs::of(program, scale);
        let mut versions = checked_versions(program, &inputs);
        if serving { serve(program, &inputs, &mut versions)? } else { report(program, &mut versions) }
    }
    Ok(ExitCode::SUCCESS)
}

/// How far an output may be from the loop's, as a share of its largest element.
fn tolerance(program: &str) -> f64 {
    match program {
        "compute" => 0.0,
        "softmax" => 1e-5,
        // Orbits near the set's edge magnify each rounding.
        "mandelbrot1" => 1e-5,
        _ => 1e-10,
    }
}

/// The loop, then ours. Panics unless they agree.
fn checked_versions(program: &str, inputs: &Inputs) -> Vec<(&'static str, Version)> {
    let mut versions: Vec<_> = [("loop", loops::PROGRAMS), ("ours", ours::PROGRAMS)]
        .into_iter()
        .filter_map(|(label, table)| Some((label, table.iter().find(|entry| entry.0 == program)?.1(inputs))))
        .collect();
    let expected = versions[0].1.outputs();
    let lengths = |outputs: &[Vec<f64>]| outputs.iter().map(Vec::len).collect::<Vec<_>>();
    for (label, version) in &mut versions[1..] {
        let found = version.outputs();
        assert_eq!(
            lengths(&found),
            lengths(&expected),
            "{program}: the lengths of the outputs of {label} and the loop"
        );
        for (output, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let margin = tolerance(program) * expected.iter().fold(0.0, |largest, x| x.abs().max(largest));
            for (at, (x, y)) in found.iter().zip(expected).enumerate() {
                assert!((x - y).abs() <= margin, "{program}: {label} has {x} at {at} of output {output}, the loop {y}");
            }
        }
    }
    versions
}

fn report(program: &str, versions: &mut [(&str, Version)]) {
    let mut least = vec![f64::INFINITY; versions.len()];
    for _ in 0..ROUNDS {
        for (least, (_, version)) in least.iter_mut().zip(&mut *versions) {
            *least = version.turn().min(*least);
        }
    }
    print!("{program:14}");
    for ((label, _), seconds) in versions.iter().zip(&least) {
        print!("{label:>8}{:9.3} ms", seconds * 1e3);
    }
    println!("{:8.2}x the loop's time", least[least.len() - 1] / least[0]);
}

/// Lets compare.py take turns with us. Sends a line of JSON, then the inputs and the loop's outputs as `f64`, and
/// answers each version's label with the seconds of one turn, until an empty line.
fn serve(program: &str, inputs: &Inputs, versions: &mut [(&str, Version)]) -> io::Result<()> {
    let outputs = versions[0].1.outputs();
    let describe = |input: &inputs::Input| format!("[{:?}, {:?}, {:?}]", input.name, input.dtype, input.dims);
    let mut out = io::BufWriter::new(io::stdout());
    writeln!(
        out,
        r#"{{"program": {program:?}, "versions": {:?}, "tolerance": {:?}, "inputs": [{}], "outputs": {:?}}}"#,
        versions.iter().map(|(label, _)| label).collect::<Vec<_>>(),
        tolerance(program),
        inputs.0.iter().map(describe).collect::<Vec<_>>().join(", "),
        outputs.iter().map(Vec::len).collect::<Vec<_>>(),
    )?;
    for value in inputs.0.iter().map(|input| &input.values).chain(&outputs).flatten() {
        out.write_all(&value.to_ne_bytes())?;
    }
    out.flush()?;
    for line in io::stdin().lines() {
        let line = line?;
        let Some((_, version)) = versions.iter_mut().find(|(label, _)| *label == line) else { break };
        println!("{}", version.turn());
    }
    Ok(())
}
