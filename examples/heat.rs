//! Solves the heat equation on a square plate with cold edges, and compares the result with the exact solution.

use std::f64::consts::PI;

use shapebound::prelude::*;

const SIDE: usize = 33;

/// One explicit step of the five-point stencil, on a plate of any size. `rate` is `dt / dx²`, at most 1/4.
fn step<T: Float, H: Dim, W: Dim>(old: &Tensor<T, (H, W)>, new: &mut Tensor<T, (H, W)>, rate: T) {
    new.at_dyn_mut(ix![1..-1, 1..-1]).assign(fuse!(
        here = old.at_dyn(ix![1..-1, 1..-1]),
        up = old.at_dyn(ix![..-2, 1..-1]), down = old.at_dyn(ix![2.., 1..-1]),
        left = old.at_dyn(ix![1..-1, ..-2]), right = old.at_dyn(ix![1..-1, 2..])
        => here + rate * (up + down + left + right - T::lit(4.0) * here)
    ));
}

fn main() {
    // sin(πx) sin(πy) keeps its form, and decays as exp(-2π²t).
    let wave = (Tensor::<f64, shape![SIDE]>::linspace(0.0, 1.0) * PI).sin();
    let start = wave.outer(&wave);

    let mut plate = start.clone();
    for edge in [0, -1] {
        plate.at_mut(ix![edge]).assign(0.0);
        plate.at_mut(ix![.., edge]).assign(0.0);
    }
    let mut next = plate.clone();

    let (dx, rate) = (1.0 / (SIDE - 1) as f64, 0.2);
    for steps in 1..=200 {
        step(&plate, &mut next, rate);
        std::mem::swap(&mut plate, &mut next);
        if steps % 50 == 0 {
            let time = f64::from(steps) * rate * dx * dx;
            let decay = (-2.0 * PI * PI * time).exp();
            let error = fuse!(plate, start => (plate - start * decay).abs()).max_all();
            println!("t = {time:.4}: the centre is at {:.4}, largest error {error:.1e}", plate[[SIDE / 2, SIDE / 2]]);
            assert!(error < dx * dx, "the scheme is of second order");
        }
    }
    println!("every fourth point:\n{:.2}", plate.at(ix![..;4, ..;4]));
}
