//! Runs each job at a usual size and at ten times that, and prints how its time and its peak memory grow. Linux only.
//!
//! `RAYON_NUM_THREADS=1 cargo bench --features autodiff,fft --bench growth`

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use shapebound::autodiff::{Adam, Tape};
use shapebound::{Interpolation, Padding, Q8, Result, Rotary, RotaryPairs, prelude::*};

type Array = DynTensor<f32>;

/// A name, the operand's usual shape, the axis that grows, and the job.
const JOBS: &[(&str, &[usize], usize, fn(&Array) -> Result<usize>)] =
    &[
        ("fused stencil", &[2000, 1000], 0, |x| {
            Ok(fuse!(a = x.at(ix![2.., 1..])?, b = x.at(ix![..-2, ..-1])? => a * b + a).to_tensor()?.len())
        }),
        ("rearrange", &[40, 3, 128, 128], 0, |x| {
            Ok(rearrange!(x, "b c (h p) (w q) -> b h w (p q c)", p = 8, q = 8)?.len())
        }),
        ("einsum", &[500, 64, 64], 0, |x| Ok(einsum!("bij,bkj->ik", x, x)?.len())),
        ("quantile", &[2_000_000], 0, |x| Ok(x.quantile(0, 0.9)?.len())),
        ("unique_counts", &[2_000_000], 0, |x| Ok(x.unique_counts().1.len())),
        ("rfft", &[2000, 1000], 0, |x| Ok(x.rfft(1)?.len())),
        ("qr", &[50_000, 16], 0, |x| Ok(x.qr()?.0.len())),
        ("quantize and project", &[4000, 512], 0, |x| Ok(x.at(ix![..32])?.project(&x.quantize::<Q8>()?)?.len())),
        ("rotary", &[8, 4000, 64], 1, |x| {
            Ok(x.rotary(&Rotary::new(Fixed::<64>, RotaryPairs::Halves, 1e4, x.dims()[1])?, 0)?.len())
        }),
        ("pad and interpolate", &[20, 3, 128, 128], 0, |x| {
            Ok(x.pad_axes(&[[2, 2]; 2], Padding::Reflect)?.interpolate(&[200, 200], Interpolation::Nearest)?.len())
        }),
        ("transposed convolution", &[20, 32, 32, 32], 0, |x| {
            Ok(x.conv_transpose2d(Array::ones(&[32, 16, 4, 4])?, ConvOptions::new().stride([2, 2]))?.len())
        }),
        ("attention and its gradient, whose work is square", &[4, 1024, 64], 1, |x| {
            let tape = Tape::new();
            let x = tape.var(x);
            Ok(x.causal_attention(x, x)?.sum_all().backward()?.of(x).len())
        }),
        ("a step of Adam", &[4000, 512], 0, |x| {
            let (tape, mut weight) = (Tape::new(), x.clone());
            let grads = tape.var(&weight).tanh().mean_all().backward()?;
            Adam::new(0.1).build(&weight)?.step(&mut weight, &grads).map(|()| weight.len())
        }),
        ("a chain of operations", &[20_000], 0, |x| {
            let tape = Tape::new();
            let all = tape.var(x);
            let total =
                (0..x.len()).try_fold(all.sum_all(), |total, at| all.at(ix![at]).map(|each| total + each.sin()))?;
            Ok(total.backward()?.of(all).len())
        }),
    ];

fn peak_kib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// The least time of three runs, and the memory that the operand and the runs take.
fn measure(job: usize, scale: usize) -> [f64; 2] {
    let ((_, dims, axis, run), idle) = (JOBS[job], peak_kib());
    let mut dims = dims.to_vec();
    dims[axis] *= scale;
    let values = (0..dims.iter().product()).map(|at: usize| (at as f64 * 0.7).sin() as f32);
    let x = Array::from_vec(values.collect(), &dims).unwrap();
    let seconds = [(); 3].map(|()| {
        let start = Instant::now();
        black_box(run(&x).unwrap());
        start.elapsed().as_secs_f64()
    });
    [seconds.into_iter().fold(f64::INFINITY, f64::min), peak_kib() - idle]
}

fn main() {
    if let [job, scale] = env::args().filter_map(|argument| argument.parse().ok()).collect::<Vec<_>>()[..] {
        return println!("{:?}", measure(job, scale));
    }
    println!("| job | ms | ten times the size: time | memory |\n|---|--:|--:|--:|");
    for (job, (name, ..)) in JOBS.iter().enumerate() {
        // A process for each, since a peak never falls.
        let [usual, large] = [1, 10].map(|scale| {
            let run = Command::new(env::current_exe().unwrap()).args([job, scale].map(|n| n.to_string())).output();
            serde_json::from_slice::<[f64; 2]>(&run.unwrap().stdout).unwrap()
        });
        println!("| {name} | {:.1} | {:.1} | {:.1} |", usual[0] * 1e3, large[0] / usual[0], large[1] / usual[1]);
    }
}
