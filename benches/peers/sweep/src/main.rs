//! Runs and times the workloads that compare.py draws. README.md has the method.
//!
//! The first line out lists the pairs of operation and element type. Then, for each workload, a request comes in and its
//! result goes out. Each further line gives the length of a turn in seconds, and is answered with the least time of that
//! turn's runs, until an empty line.

mod operations;
mod wire;

use std::hint::black_box;
use std::io;
use std::time::{Duration, Instant};

use operations::OPERATIONS;
use shapebound::prelude::*;
use wire::{Inputs, Operand};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    println!("{:?}", OPERATIONS.iter().map(|&(name, dtype, _)| [name, dtype]).collect::<Vec<_>>());
    while let Some((name, dtype)) = wire::line()?.split_once(' ') {
        let entry = OPERATIONS.iter().find(|entry| (entry.0, entry.1) == (name, dtype));
        entry.ok_or_else(|| format!("no {name} of {dtype}"))?.2()?;
    }
    Ok(())
}

/// Reads the rest of a request, sends the result, and takes turns.
fn serve<T: Element, U: Element>(operation: fn(&Inputs<'_, T>) -> shapebound::Result<DynTensor<U>>) -> Outcome {
    let arguments = wire::numbers()?;
    let count: usize = wire::line()?.parse()?;
    let operands = (0..count).map(|_| Operand::<T>::read()).collect::<Outcome<Vec<_>>>()?;
    let views = operands.iter().map(Operand::view).collect::<Result<_, _>>()?;
    let inputs = Inputs { arguments, views, index: wire::tensor()?, mask: wire::tensor()? };
    wire::send(operation(&inputs)?, &mut io::stdout().lock())?;
    take_turns(&|| drop(black_box(operation(black_box(&inputs)))))
}

fn take_turns(run: &dyn Fn()) -> Outcome {
    while let Ok(seconds) = wire::line()?.parse() {
        let (deadline, mut least) = (Instant::now() + Duration::from_secs_f64(seconds), Duration::MAX);
        while least == Duration::MAX || Instant::now() < deadline {
            let start = Instant::now();
            run();
            least = least.min(start.elapsed());
        }
        println!("{}", least.as_secs_f64());
    }
    Ok(())
}
