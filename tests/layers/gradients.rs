//! PyTorch's gradients, and at sizes that threads share, finite differences.

use shapebound::autodiff::{DynVar, Tape, Var};
use shapebound::{Interpolation, Padding, Result, Rotary, RotaryPairs, prelude::*};

use crate::oracle::{argument, index, interpolation, padding, table};
use crate::support::{Case, Draws, cases, on_any_threads};

/// The loss that `make_cases.py` describes.
fn counted<T: Float>(y: DynVar<'_, T>) -> Result<DynVar<'_, T>> {
    let counts = (0..y.len()).map(|at| T::lit((at % 7) as f64 - 2.0)).collect();
    Ok((y * DynTensor::from_vec(counts, y.dims())?).sum_all())
}

fn run<T: Float>(case: &Case, draws: &mut Draws) -> Result<Vec<DynTensor<f64>>> {
    let operands: Vec<_> = case.operands.iter().map(|operand| draws.scatter(&operand.cast::<T>())).collect();
    let (tape, angles) = (Tape::new(), (case.op == "rotary").then(|| table(case)).transpose()?);
    let vars: Vec<_> = operands.iter().map(|operand| tape.var(operand.view())).collect();
    let x = vars[0];
    let y = match &*case.op {
        "rotary" => x.rotary(angles.as_ref().unwrap(), argument!(case.start)),
        "index_add" => x.index_add(argument!(case.axis), index(case), vars[1]),
        "unfold" => x.unfold(argument!(case.axis), argument!(case.size), argument!(case.step)),
        "patches" => {
            let (size, step): ([usize; 2], [usize; 2]) = (argument!(case.size), argument!(case.step));
            let windows = x.unfold(2, size[0], step[0])?.unfold(3, size[1], step[1])?;
            windows.permute(&[0, 1, 4, 5, 2, 3])?.reshape(case.results.as_ref().unwrap()[0].dims())
        }
        "group_norm" => x.group_norm(argument!(case.groups), vars[1], vars[2], 1e-5),
        "interpolate" => x.interpolate(&interpolation(case).0, interpolation(case).1),
        "pad_axes" => x.pad_axes(&padding::<T>(case).0, padding(case).1),
        other => panic!("unknown operation {other}"),
    }?;
    let (result, gradients) = (y.to_tensor(), counted(y)?.backward()?);
    Ok([result].into_iter().chain(vars.iter().map(|&var| gradients.of(var))).map(|each| each.cast()).collect())
}

#[test]
fn gradients_are_pytorchs() {
    let mut draws = Draws::new(9);
    for case in cases(include_str!("cases.jsonl")) {
        case.check(run::<f64>(&case, &mut draws), 1e-11);
        case.check(run::<f32>(&case, &mut draws), 1e-5);
    }
}

#[test]
fn a_large_chain_agrees_with_finite_differences() {
    let (mut draws, table) = (Draws::new(10), Rotary::new(Fixed, RotaryPairs::Interleaved, 100.0, 40).unwrap());
    let [x, direction] =
        [0; 2].map(|_| Tensor::<f64, shape![2, 6, 21, 33]>::try_from(draws.tensor(&[2, 6, 21, 33])).unwrap());
    let weight = tensor![1.0, -2.0, 0.5, 3.0, 1.5, -1.0];
    let loss_and_slope = |step: f64| {
        let tape = Tape::new();
        let x = tape.var(&x + &direction * step);
        let padded = x.pad_axes::<(shape![2, 0], shape![1, 3])>(Padding::Reflect);
        let larger: Var<'_, f64, shape![2, 6, 36, 64]> = padded.interpolate::<shape![36, 64]>(Interpolation::Bilinear);
        let turned = larger.group_norm::<2>(&weight, &weight, 1e-5).rotary(&table, 4).unwrap();
        let mixed = turned.index_add::<0>(tensor![1, 1], larger).unwrap();
        let loss = counted(mixed.unfold::<2, 3, 2>().into_dyn()).unwrap();
        (loss.item().unwrap(), (loss.backward().unwrap().of(x) * &direction).sum_all())
    };
    let (slope, step) = (on_any_threads(|| loss_and_slope(0.0)).1, 1e-5);
    let difference = (loss_and_slope(step).0 - loss_and_slope(-step).0) / (2.0 * step);
    assert!((slope - difference).abs() < 1e-6 * slope.abs().max(1.0), "{slope} and {difference}");
}

#[test]
fn generic_code_needs_no_bounds() {
    fn frames<'t, B: Dim, const LEN: usize, const PADDED: usize, const COUNT: usize>(
        x: Var<'t, f32, shape![type B, LEN]>,
    ) -> Var<'t, f32, shape![type B, COUNT, 2]> {
        x.pad_axes_as::<(shape![0, 1],), shape![type B, PADDED]>(Padding::Edge).unfold_as::<1, 2, 2, _>()
    }
    let tape = Tape::new();
    let x = tape.var(tensor![[1.0, 2.0, 3.0]]);
    let doubled = frames::<_, 3, 4, 2>(x).interpolate_in((Dyn::<()>::new(4),), Interpolation::Nearest).unwrap();
    assert_eq!(doubled.sum_all().backward().of(x), tensor![[2.0, 2.0, 4.0]]);
}
