//! PyTorch's results, and NumPy's for the paddings that PyTorch lacks.

use shapebound::{Interpolation, Padding, Result, Rotary, RotaryPairs, prelude::*};

use crate::support::{Case, Draws, cases};

/// An argument of a case, as whatever type its use asks for.
macro_rules! argument {
    ($case:ident.$name:ident) => {
        serde_json::from_value($case.arguments[stringify!($name)].clone()).unwrap()
    };
}
#[cfg(feature = "autodiff")]
pub(crate) use argument;

pub fn table<T: Float>(case: &Case) -> Result<Rotary<T, Dyn<()>>> {
    let (turned, base, start): (usize, f64, usize) =
        (argument!(case.turned), argument!(case.base), argument!(case.start));
    let pairs = if case.arguments["pairs"] == "halves" { RotaryPairs::Halves } else { RotaryPairs::Interleaved };
    let width = *case.operands[0].dims().last().unwrap();
    if turned == width {
        return Rotary::new(Dyn::new(width), pairs, base, start + 3);
    }
    let frequencies: Vec<_> = (0..turned).step_by(2).map(|at| base.powf(-(at as f64) / turned as f64)).collect();
    Rotary::from_frequencies(Dyn::new(width), pairs, &frequencies, start + 3)
}

pub fn index(case: &Case) -> DynTensor<i64> {
    let index: Vec<i64> = argument!(case.index);
    DynTensor::from_vec(index.clone(), &[index.len()]).unwrap()
}

pub fn interpolation(case: &Case) -> (Vec<usize>, Interpolation) {
    let mode = match case.arguments["mode"].as_str().unwrap() {
        "nearest" => Interpolation::Nearest,
        "bilinear" => Interpolation::Bilinear,
        _ => Interpolation::BilinearAlignCorners,
    };
    (argument!(case.size), mode)
}

pub fn padding<T: Float>(case: &Case) -> (Vec<[usize; 2]>, Padding<T>) {
    let padding = match case.arguments["mode"].as_str().unwrap() {
        "constant" => Padding::Constant(T::lit(0.5)),
        "edge" => Padding::Edge,
        "reflect" => Padding::Reflect,
        "symmetric" => Padding::Symmetric,
        _ => Padding::Wrap,
    };
    (argument!(case.widths), padding)
}

fn run<T: Float>(case: &Case, operands: &[DynView<'_, T>]) -> Result<DynTensor<T>> {
    let x = &operands[0];
    match &*case.op {
        "rotary" => x.rotary(&table(case)?, argument!(case.start)),
        "index_add" => x.index_add(argument!(case.axis), index(case), &operands[1]),
        "unfold" => Ok(x.unfold(argument!(case.axis), argument!(case.size), argument!(case.step))?.to_tensor()),
        "patches" => {
            let (size, step): ([usize; 2], [usize; 2]) = (argument!(case.size), argument!(case.step));
            let windows = x.unfold(2, size[0], step[0])?.unfold(3, size[1], step[1])?;
            let &[n, c, h, w, i, j] = windows.dims() else { unreachable!() };
            windows.permute(&[0, 1, 4, 5, 2, 3])?.reshape(&[n, c * i * j, h * w])
        }
        "group_norm" => x.group_norm(argument!(case.groups), &operands[1], &operands[2], 1e-5),
        "interpolate" => x.interpolate(&interpolation(case).0, interpolation(case).1),
        "pad_axes" => x.pad_axes(&padding::<T>(case).0, padding(case).1),
        other => panic!("unknown operation {other}"),
    }
}

fn check<T: Float>(tolerance: f64, applies: fn(&Case) -> bool) {
    let mut draws = Draws::new(1);
    for mut case in cases(include_str!("cases.jsonl")).into_iter().filter(applies) {
        case.results.iter_mut().for_each(|results| results.truncate(1));
        let operands: Vec<_> = case.operands.iter().map(|operand| draws.scatter(&operand.cast::<T>())).collect();
        let views: Vec<_> = operands.iter().map(|operand| operand.view()).collect();
        case.check(run(&case, &views).map(|result| vec![result.cast()]), tolerance);
    }
}

#[test]
fn results_are_pytorchs() {
    check::<f64>(1e-11, |_| true);
    check::<f32>(1e-6, |_| true);
}

#[test]
#[cfg(feature = "half")]
fn narrow_floats_are_rounded_once() {
    // One case lies around 100, where they do not hold the operands.
    check::<half::f16>(1.0 / 2048.0, |case| case.operands[0].iter().all(|x| x.abs() <= 2.0));
}
