//! Times Fourier transforms along the last axis beside rustfft and realfft called directly, on one thread.
//!
//! The direct call also leaves its input as it was, but has its plan, result and scratch made beforehand, and counts
//! with the faster of rustfft's two ways. Ours finds its plan and allocates its result each time. Neither divides by `n`.
//!
//! usage: fourier [LANESxPOINTS...]

#[path = "../timing.rs"]
#[allow(dead_code)]
mod timing;

use std::hint::black_box;

use realfft::RealFftPlanner;
use rustfft::{FftNum, FftPlanner, num_complex::Complex};
use shapebound::{FftFloat, FftNorm, prelude::*};
use timing::{Timed, geometric_mean, interleave};

const SHAPES: [[usize; 2]; 8] =
    [[1, 256], [1, 1024], [1, 44_100], [1, 1 << 20], [4096, 32], [300, 400], [64, 1009], [256, 4096]];

fn noise<T: Float>(at: usize) -> T {
    T::lit((at.wrapping_mul(2654435761) >> 7 & 255) as f64 / 128.0 - 1.0)
}

/// Our microseconds, which come first, and the least of the others'.
fn compare<const N: usize>(mut all: [Timed<'_>; N]) -> [f64; 2] {
    interleave(&mut all.each_mut());
    [all[0].micros(), all[1..].iter().map(Timed::micros).fold(f64::INFINITY, f64::min)]
}

fn fft<T: FftFloat + FftNum>([lanes, points]: [usize; 2]) -> [f64; 2] {
    let input: Vec<_> = (0..lanes * points).map(|at| Complex::<T>::new(noise(2 * at), noise(2 * at + 1))).collect();
    let (x, plan) =
        (DynView::from_slice(&input, &[lanes, points]).unwrap(), FftPlanner::new().plan_fft_forward(points));
    let scratch = vec![Complex::default(); plan.get_immutable_scratch_len().max(plan.get_inplace_scratch_len())];
    let [mut first, mut second] = [(); 2].map(|()| (input.clone(), scratch.clone()));
    compare([
        Timed::new(|| x.fft(1).unwrap()),
        Timed::new(|| plan.process_immutable_with_scratch(&input, black_box(&mut first.0), &mut first.1)),
        Timed::new(|| {
            second.0.copy_from_slice(&input);
            plan.process_with_scratch(black_box(&mut second.0), &mut second.1);
        }),
    ])
}

fn rfft<T: FftFloat + FftNum>([lanes, points]: [usize; 2]) -> [f64; 2] {
    let input: Vec<T> = (0..lanes * points).map(noise).collect();
    let (x, plan) =
        (DynView::from_slice(&input, &[lanes, points]).unwrap(), RealFftPlanner::new().plan_fft_forward(points));
    let (mut lane, mut out, mut scratch) =
        (plan.make_input_vec(), plan.make_output_vec().repeat(lanes), plan.make_scratch_vec());
    compare([
        Timed::new(|| x.rfft(1).unwrap()),
        Timed::new(|| {
            for (from, to) in input.chunks(points).zip(black_box(&mut out).chunks_mut(points / 2 + 1)) {
                lane.copy_from_slice(from);
                plan.process_with_scratch(&mut lane, to, &mut scratch).unwrap();
            }
        }),
    ])
}

fn irfft<T: FftFloat + FftNum>([lanes, points]: [usize; 2]) -> [f64; 2] {
    let signal = DynTensor::<T>::from_vec((0..lanes * points).map(noise).collect(), &[lanes, points]).unwrap();
    let (x, plan) = (signal.rfft(1).unwrap(), RealFftPlanner::new().plan_fft_inverse(points));
    let (mut lane, mut out, mut scratch) = (plan.make_input_vec(), signal.into_vec(), plan.make_scratch_vec());
    let input = x.to_vec();
    compare([
        Timed::new(|| x.irfft_scaled(1, points, FftNorm::Forward).unwrap()),
        Timed::new(|| {
            for (from, to) in input.chunks(points / 2 + 1).zip(black_box(&mut out).chunks_mut(points)) {
                lane.copy_from_slice(from);
                plan.process_with_scratch(&mut lane, to, &mut scratch).unwrap();
            }
        }),
    ])
}

fn main() {
    let parse = |text: String| {
        let (lanes, points) = text.split_once('x')?;
        Some([lanes.parse().ok()?, points.parse().ok()?])
    };
    let given: Option<Vec<_>> = std::env::args().skip(1).map(parse).collect();
    let given = given.expect("each shape is written as in 300x400");
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();

    let rows: [(_, fn(_) -> _); 6] = [
        ("fft f32", fft::<f32>),
        ("fft f64", fft::<f64>),
        ("rfft f32", rfft::<f32>),
        ("rfft f64", rfft::<f64>),
        ("irfft f32", irfft::<f32>),
        ("irfft f64", irfft::<f64>),
    ];
    let mut ratios = Vec::new();
    println!("{:10} {:>14} {:>10} {:>10} ratio", "", "shape", "ours, us", "direct, us");
    for &shape in if given.is_empty() { &SHAPES[..] } else { &given } {
        for (name, time) in rows {
            let [ours, direct] = time(shape);
            println!("{name:10} {:>14} {ours:10.2} {direct:10.2} {:5.2}", format!("{shape:?}"), ours / direct);
            ratios.push(ours / direct);
        }
    }
    ratios.sort_by(f64::total_cmp);
    let (median, worst) = (ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    println!(
        "our time over theirs: mean {:.2}, median {median:.2}, worst {worst:.2}",
        geometric_mean(ratios.into_iter())
    );
}
