//! `project` against sums in `f64`.

use half::{bf16, f16};
use shapebound::{DynQuantized, ErrorKind, Q4, Q8, Quantization, WeightOperand, prelude::*};

use crate::support::{Draws, on_any_threads, trials};
use crate::{bits, cases};

/// What rounding the inputs may add, as a share of each block's largest input times its weights' magnitudes.
const ROUNDED_INPUTS: f64 = 1.0 / 32768.0;

/// Asserts the documented bound on every `step`th result.
#[track_caller]
fn check(got: &DynTensor<f32>, x: &DynTensor<f32>, weight: &DynTensor<f32>, rounding: f64, step: usize) {
    let ((&depth, front), outputs) = (x.dims().split_last().unwrap(), weight.dims()[0]);
    assert_eq!(got.dims(), [front, &[outputs]].concat());
    let (inputs, weights) = (x.as_slice().unwrap(), weight.as_slice().unwrap());
    for (at, &got) in got.as_slice().unwrap().iter().enumerate().step_by(step) {
        let (inputs, weights) = (&inputs[at / outputs * depth..][..depth], &weights[at % outputs * depth..][..depth]);
        let (mut exact, mut bound) = (0.0, 0.0);
        for (inputs, weights) in inputs.chunks(32).zip(weights.chunks(32)) {
            let largest = inputs.iter().fold(0.0f32, |largest, input| largest.max(input.abs()));
            let moved = (f64::from(largest) * rounding).max(2f64.powi(-127));
            for (&input, &weight) in inputs.iter().zip(weights) {
                let term = f64::from(input) * f64::from(weight);
                (exact, bound) = (exact + term, bound + moved * f64::from(weight.abs()) + 1e-6 * term.abs());
            }
        }
        assert!((f64::from(got) - exact).abs() <= bound, "{got} for {exact} at {at}: {:?} by {outputs}", x.dims());
    }
}

/// Inputs with all their bits, whose blocks differ in size.
fn inputs(draws: &mut Draws, dims: &[usize]) -> DynTensor<f32> {
    let mut scale = 1.0;
    let value = |at: usize| {
        if at.is_multiple_of(32) {
            scale = draws.pick(&[1.0, 1.0, 0.3, 7.0, 0.0]);
        }
        (draws.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0) * scale
    };
    DynTensor::from_vec((0..dims.iter().product()).map(value).collect(), dims).unwrap()
}

/// Any integers, with scales of both signs from 1/4 to 4.
fn any_blocks<Q: Quantization>(draws: &mut Draws, dims: [usize; 2]) -> DynQuantized<Q> {
    let block_bytes = Tensor::<f32, shape![32]>::zeros().quantize::<Q>().as_bytes().len();
    let byte =
        |at| if at % block_bytes == 1 { 0x34 + draws.below(16) + 0x80 * draws.below(2) } else { draws.below(256) };
    let bytes = (0..dims[0] * dims[1] / 32 * block_bytes).map(byte).map(|byte| byte as u8).collect();
    DynQuantized::from_bytes(bytes, &dims).unwrap()
}

#[test]
fn results_are_those_of_pytorch() {
    fn check(case: &crate::support::Case, weight: impl WeightOperand) {
        case.check(case.operands[0].cast::<f32>().project(weight).map(|result| vec![result.cast()]), 0.0);
    }
    assert_eq!(cases("project").count(), 8);
    for case in cases("project") {
        check(&case, case.operands[1].cast::<f32>());
        check(&case, case.operands[1].cast::<bf16>());
        check(&case, case.operands[1].cast::<f16>());
    }
}

#[test]
fn float_weights_may_be_any_view() {
    let mut draws = Draws::new(3);
    for trial in 0..trials() {
        let rows = draws.pick(&[1, 1, 2, 3, 5, 13, 20]);
        let (depth, outputs) = draws.pick(&[(1, 3), (31, 17), (70, 131), (130, 33), (401, 9), (40, 4), (4100, 2)]);
        let x = inputs(&mut draws, &[1 + trial % 2, rows, depth]);
        let (view, weight) = (draws.scatter(&x), draws.tensor::<f32>(&[outputs, depth]));
        let got = match trial % 3 {
            0 => view.view().project(draws.scatter(&weight).view()),
            1 => view.view().project(draws.scatter(&weight.cast::<bf16>()).view()),
            _ => view.view().project(draws.scatter(&weight.cast::<f16>()).view()),
        };
        check(&got.unwrap(), &x, &weight, 0.0, 1);
    }
}

#[test]
fn transposed_narrow_weights_are_read_in_place() {
    let mut draws = Draws::new(4);
    let stored = draws.tensor::<bf16>(&[150, 140]);
    let weight = stored.t().unwrap();
    for rows in [1, 4, 13] {
        let x = inputs(&mut draws, &[rows, 150]);
        check(&x.project(&weight).unwrap(), &x, &weight.cast(), 0.0, 1);
    }
}

#[test]
fn quantised_products_keep_their_bound_and_rows_their_bits() {
    fn trial<Q: Quantization>(draws: &mut Draws) {
        let (rows, outputs) =
            draws.pick(&[(1, 1), (1, 37), (2, 16), (3, 33), (7, 9), (15, 70), (131, 5), (0, 3), (2, 0)]);
        let depth = 32 * draws.pick(&[0, 1, 1, 2, 3, 5]);
        let (x, weight) = (inputs(draws, &[rows, depth]), any_blocks::<Q>(draws, [outputs, depth]));
        let got = draws.scatter(&x).view().project(&weight).unwrap();
        check(&got, &x, &weight.dequantize(), ROUNDED_INPUTS, 1);
        for row in (0..rows).rev().step_by(3) {
            let alone = x.index_axis(0, row).unwrap().project(&weight).unwrap();
            assert_eq!(bits(&alone), bits(&got.index_axis(0, row).unwrap().to_tensor()));
        }
    }
    let mut draws = Draws::new(5);
    for _ in 0..trials().max(12) {
        trial::<Q8>(&mut draws);
        trial::<Q4>(&mut draws);
    }
}

#[test]
fn the_largest_integers_and_any_size_of_input_keep_the_bound() {
    fn trial<Q: Quantization>(block: &[u8]) {
        let weight = DynQuantized::<Q>::from_bytes(block.repeat(3), &[3, 32]).unwrap();
        for size in [2.0f32.next_down(), -2.0f32.next_down(), 1e35, -1e-30, 1e-36, 1e-44] {
            for rows in [1, 5] {
                let x = DynTensor::full(&[rows, 32], size).unwrap();
                check(&x.project(&weight).unwrap(), &x, &weight.dequantize(), ROUNDED_INPUTS, 1);
            }
        }
    }
    for byte in [0x00, 0x7f, 0x80, 0xff] {
        let block = [&f16::from_f32(0.5).to_le_bytes()[..], &[byte; 32]].concat();
        trial::<Q8>(&block);
        trial::<Q4>(&block[..18]);
    }
}

#[test]
fn nan_and_infinity_reach_their_own_row() {
    fn trial(weight: impl WeightOperand) {
        for (special, rows) in [(f32::INFINITY, 1), (f32::NEG_INFINITY, 6), (f32::NAN, 1), (f32::NAN, 6)] {
            let x = DynTensor::from_fn(&[rows, 64], |at| if at == [0, 37] { special } else { 1.0 }).unwrap();
            let got = x.project(&weight).unwrap().to_vec();
            assert_eq!(format!("{:?}", &got[..3]), format!("{:?}", [-special, f32::NAN, special]));
            assert!(got[3..].iter().all(|sum| sum.is_finite()));
        }
    }
    let weight = Tensor::<f32, shape![3, 64]>::from_fn(|[row, _]| row as f32 - 1.0);
    trial(&weight);
    trial(weight.cast::<bf16>());
    trial(weight.quantize::<Q8>());
    trial(weight.quantize::<Q4>());
}

#[test]
fn large_products_have_the_same_bits_on_any_threads() {
    fn trial(x: &DynTensor<f32>, weight: impl WeightOperand + Sync, values: &DynTensor<f32>, rounding: f64) {
        on_any_threads(|| bits(&x.project(&weight).unwrap()));
        check(&x.project(&weight).unwrap(), x, values, rounding, 11);
    }
    let mut draws = Draws::new(6);
    for [rows, depth, outputs] in [[1, 288, 601], [21, 160, 211], [1400, 96, 9]] {
        let (x, floats) = (inputs(&mut draws, &[rows, depth]), draws.tensor::<f32>(&[outputs, depth]));
        let (q8, q4) = (any_blocks::<Q8>(&mut draws, [outputs, depth]), any_blocks::<Q4>(&mut draws, [outputs, depth]));
        trial(&x, &floats, &floats, 0.0);
        trial(&x, floats.cast::<bf16>(), &floats, 0.0);
        trial(&x, &q8, &q8.dequantize(), ROUNDED_INPUTS);
        trial(&x, &q4, &q4.dequantize(), ROUNDED_INPUTS);
    }
}

#[test]
fn projections_fit_a_small_stack() {
    let work = || {
        let (mut draws, weight) = (Draws::new(7), DynTensor::<f32>::ones(&[64, 160]).unwrap());
        for rows in [1, 9] {
            let x = draws.tensor::<f32>(&[160, rows]);
            let (x, narrow) = (x.t().unwrap(), weight.cast::<bf16>());
            assert_eq!(x.project(&narrow), x.project(weight.quantize::<Q4>().unwrap()));
            assert_eq!(x.project(&weight).unwrap().dims(), x.project(weight.quantize::<Q8>().unwrap()).unwrap().dims());
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn wrong_shapes_are_named_in_weights_and_not_in_bytes() {
    let weight = Tensor::<f32, shape![3, 64]>::ones().quantize::<Q4>();
    let error = DynTensor::<f32>::ones(&[2, 36]).unwrap().project(&weight).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Shape);
    assert_eq!(error.to_string(), "project: the input [2, 36] and weight [3, 64] must be [.., in] and [out, in]");
}

#[test]
#[should_panic = "project: the input [3] and weight [2, 4] must be"]
fn two_lengths_of_one_name_panic() {
    _ = Tensor::<f32, shape![dyn ()]>::ones_with([3]).project(Tensor::<f32, shape![2, dyn ()]>::ones_with([4]));
}
