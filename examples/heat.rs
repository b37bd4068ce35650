//! Solves the heat equation on a square plate with cold edges, and compares the result with the exact solution.

use std::f64::consts::PI;

use shapebound::Result;
use shapebound::prelude::*;

const SIDE: usize = 33;

/// Name the lengths of the plate without its edges.
struct Rows;
struct Columns;

/// One explicit step of the five-point stencil, on a plate of any size. `rate` is `dt / dx²`, at most 1/4.
fn step<T: Float, H: Dim, W: Dim>(plate: &mut Tensor<T, (H, W)>, rate: T) -> Result<()> {
    let [height, width] = plate.dims();
    let inner = (Dyn::<Rows>::new(height - 2), Dyn::<Columns>::new(width - 2));
    let shifted = |start| plate.block_in(start, inner);

    let neighbours = shifted([0, 1])? + shifted([2, 1])? + shifted([1, 0])? + shifted([1, 2])?;
    let change = (neighbours - shifted([1, 1])? * T::lit(4.0)) * rate;
    let mut interior = plate.block_in_mut([1, 1], inner)?;
    interior += change;
    Ok(())
}

fn main() -> Result<()> {
    // sin(πx) sin(πy) keeps its form, and decays as exp(-2π²t).
    let wave = (Tensor::<f64, shape![SIDE]>::linspace(0.0, 1.0) * PI).sin();
    let start = wave.outer(&wave);

    let mut plate = start.clone();
    for edge in [0, SIDE - 1] {
        plate.index_axis_mut::<0>(edge)?.fill(0.0);
        plate.index_axis_mut::<1>(edge)?.fill(0.0);
    }

    let (dx, rate) = (1.0 / (SIDE - 1) as f64, 0.2);
    for steps in 1..=200 {
        step(&mut plate, rate)?;
        if steps % 50 == 0 {
            let time = f64::from(steps) * rate * dx * dx;
            let error = (&plate - &start * (-2.0 * PI * PI * time).exp()).abs().max_all();
            println!("t = {time:.4}: the centre is at {:.4}, largest error {error:.1e}", plate[[SIDE / 2, SIDE / 2]]);
            assert!(error < dx * dx, "the scheme is of second order");
        }
    }
    println!("every fourth point:\n{:.2}", plate.slice_step::<0, Rows>(.., 4)?.slice_step::<1, Columns>(.., 4)?);
    Ok(())
}
