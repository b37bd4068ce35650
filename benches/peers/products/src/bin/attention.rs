//! Runs and times the attention that compare_attention.py asks for.
//!
//! A request is a line with a form and the batch, heads, groups, queries, keys and width, and then the bytes of the
//! queries, keys and values. An empty line answers it. Each further line has the seconds of a turn, and is answered with
//! the least time of that turn's runs. An empty line ends the turns, and gets the results' bytes.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use shapebound::{autodiff::Tape, prelude::*};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
/// What is done with each result.
type Take = fn(DynView<f32>) -> Outcome;

fn main() -> Outcome {
    while let Some((form, lens)) = line()?.split_once(' ') {
        let lens: Vec<usize> = lens.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let &[batch, heads, groups, queries, keys, width] = &lens[..] else { return Err("six lengths".into()) };
        let q = read([batch, heads, queries, width])?;
        let (k, v) = (read([batch, groups, keys, width])?, read([batch, groups, keys, width])?);
        serve(|take| match form {
            "plain" => take(q.attention(&k, &v)?.view()),
            "causal" => take(q.causal_attention(&k, &v)?.view()),
            "plain+gradient" => gradients([&q, &k, &v], false, take),
            "causal+gradient" => gradients([&q, &k, &v], true, take),
            _ => Err(format!("no form {form}").into()),
        })?;
    }
    Ok(())
}

/// Those of the result's dot product with a constant, for which the queries stand in.
fn gradients(operands: [&DynTensor<f32>; 3], is_causal: bool, take: Take) -> Outcome {
    let tape = Tape::new();
    let [q, k, v] = operands.map(|operand| tape.var(operand));
    let result = if is_causal { q.causal_attention(k, v) } else { q.attention(k, v) }?;
    let gradients = result.try_mul(operands[0])?.sum_all().backward()?;
    operands.iter().try_for_each(|operand| take(gradients.get(operand).ok_or("no gradient")?))
}

fn line() -> Outcome<String> {
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default())
}

fn read(dims: [usize; 4]) -> Outcome<DynTensor<f32>> {
    let mut values = vec![0.0; dims.iter().product()];
    io::stdin().read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(DynTensor::from_vec(values, &dims)?)
}

fn serve(run: impl Fn(Take) -> Outcome) -> Outcome {
    println!();
    while let Ok(seconds) = line()?.parse() {
        let (deadline, mut least) = (Instant::now() + Duration::from_secs_f64(seconds), Duration::MAX);
        while least == Duration::MAX || Instant::now() < deadline {
            let start = Instant::now();
            run(|result| {
                black_box(&result);
                Ok(())
            })?;
            least = least.min(start.elapsed());
        }
        println!("{}", least.as_secs_f64());
    }
    run(|result| Ok(io::stdout().write_all(bytemuck::cast_slice(&result.to_vec()))?))?;
    Ok(io::stdout().flush()?)
}
