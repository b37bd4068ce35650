//! Runs and times the products that compare.py asks for.
//!
//! A request is a line with an element type, the rows, the depth and the columns, and then the bytes of both operands.
//! Our result goes out, and then faer's. Each further line names a library and the seconds of a turn, and is answered
//! with the least time of that turn's runs, until an empty line.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use bytemuck::Pod;
use faer::linalg::matmul::matmul;
use faer::traits::{ComplexField, math_utils::one};
use faer::{Accum, Mat, Par};
use shapebound::prelude::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    while let Some((dtype, lens)) = line()?.split_once(' ') {
        let lens: Vec<usize> = lens.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        match (dtype, &lens[..]) {
            ("float32", &[rows, depth, cols]) => serve::<f32>([rows, depth, cols])?,
            ("float64", &[rows, depth, cols]) => serve::<f64>([rows, depth, cols])?,
            _ => return Err(format!("no product of {dtype} {lens:?}").into()),
        }
    }
    Ok(())
}

fn line() -> Outcome<String> {
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default())
}

/// One matrix in each library's own storage. faer is column-major, so it holds the transpose.
fn read<T: Number + ComplexField + Pod>(rows: usize, cols: usize) -> Outcome<(DynTensor<T>, Mat<T>)> {
    let mut values = vec![T::zeroed(); rows * cols];
    io::stdin().read_exact(bytemuck::cast_slice_mut(&mut values))?;
    let ours = DynView::from_slice(&values, &[rows, cols])?.to_tensor();
    Ok((ours, Mat::from_fn(cols, rows, |col, row| values[row * cols + col])))
}

fn serve<T: Number + ComplexField + Pod>([rows, depth, cols]: [usize; 3]) -> Outcome {
    let ((a, faer_a), (b, faer_b)) = (read::<T>(rows, depth)?, read::<T>(depth, cols)?);
    let threads = if Par::rayon(0).degree() == 1 { Par::Seq } else { Par::rayon(0) };
    let faer = |c: &mut Mat<T>| matmul(black_box(c), Accum::Replace, &faer_b, &faer_a, one::<T>(), threads);
    let mut faer_c = Mat::zeros(cols, rows);
    faer(&mut faer_c);

    let mut results = a.matmul(&b)?.into_vec();
    (0..rows).for_each(|row| results.extend(faer_c.col_as_slice(row)));
    io::stdout().write_all(bytemuck::cast_slice(&results))?;
    io::stdout().flush()?;

    while let Some((library, seconds)) = line()?.split_once(' ') {
        let (deadline, mut least) = (Instant::now() + Duration::from_secs_f64(seconds.parse()?), Duration::MAX);
        while least == Duration::MAX || Instant::now() < deadline {
            let start = Instant::now();
            match library {
                "faer" => faer(&mut faer_c),
                _ => drop(black_box(a.matmul(&b))),
            }
            least = least.min(start.elapsed());
        }
        println!("{}", least.as_secs_f64());
    }
    Ok(())
}
