//! The bytes and values of quantised weights.

use half::bf16;
use shapebound::{
    DynQuantized, DynQuantizedView, ErrorKind, Q4, Q8, Quantization, Quantized, QuantizedView, prelude::*,
};

use crate::cases;
use crate::support::{Case, Draws, on_any_threads, trials};

/// The cases have 13 digits, which name one `f32`.
fn same_values(got: &DynTensor<f32>, want: &DynTensor<f64>) -> bool {
    let same = |(got, &want): (&f32, &f64)| got.to_bits() == (want as f32).to_bits() || (got.is_nan() && want.is_nan());
    got.dims() == want.dims() && got.iter().zip(want.iter()).all(same)
}

#[test]
fn bytes_and_values_are_those_of_gguf() {
    fn check<Q: Quantization>(case: &Case) {
        let (weights, results) = (case.operands[0].cast::<f32>(), case.results.as_ref().unwrap());
        let (quantized, mut wanted) = (weights.quantize::<Q>().unwrap(), results[0].cast::<u8>().to_vec());
        if weights.iter().any(|weight| weight.is_nan()) {
            // The sign of a NaN is the processor's choice.
            wanted[1] = wanted[1] & 0x7f | quantized.as_bytes()[1] & 0x80;
        }
        assert_eq!(quantized.as_bytes(), wanted, "{case:?}");
        assert!(same_values(&quantized.dequantize(), &results[1]), "{case:?}");
    }
    assert_eq!(cases("quantize").count(), 52);
    cases("quantize").for_each(|case| if case.arguments == "Q8" { check::<Q8>(&case) } else { check::<Q4>(&case) });
}

#[test]
fn any_bytes_have_the_values_of_gguf() {
    fn check<Q: Quantization>(case: &Case) {
        let (bytes, wanted) = (case.operands[0].cast::<u8>().to_vec(), &case.results.as_ref().unwrap()[0]);
        assert!(same_values(&DynQuantized::<Q>::from_bytes(bytes, wanted.dims()).unwrap().dequantize(), wanted));
    }
    assert_eq!(cases("dequantize").count(), 2);
    cases("dequantize").for_each(|case| if case.arguments == "Q8" { check::<Q8>(&case) } else { check::<Q4>(&case) });
}

#[test]
fn a_weight_out_of_range_spoils_its_own_block_and_row() {
    fn check<Q: Quantization>(limit: f32) {
        for bad in [limit.next_down(), limit, -limit, f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
            let mut weights = Tensor::<f32, shape![2, 64]>::ones();
            weights[[1, 40]] = bad;
            let (quantized, is_good) = (weights.quantize::<Q>(), bad.abs() < limit);
            let is_finite: Vec<_> = quantized.dequantize().iter().map(|weight| weight.is_finite()).collect();
            assert_eq!(is_finite, (0..128).map(|at| at < 96 || is_good).collect::<Vec<_>>(), "{bad}");
            let projected = Tensor::<f32, shape![64]>::ones().project(&quantized);
            assert_eq!(projected.map(|sum| sum.is_finite()), tensor![true, is_good], "{bad}");
        }
    }
    check::<Q8>(8_321_040.0);
    check::<Q4>(524_160.0);
}

#[test]
fn any_view_of_any_float_gives_the_same_bytes() {
    let mut draws = Draws::new(1);
    for _ in 0..trials() {
        let dims = [draws.below(3), 1 + draws.below(4), 32 * draws.below(4)];
        let dims = &dims[draws.below(3)..];
        let narrow = draws.tensor::<bf16>(dims);
        let wide = narrow.cast::<f32>();
        assert_eq!(draws.scatter(&narrow).view().quantize::<Q8>(), wide.quantize::<Q8>());
        assert_eq!(draws.scatter(&wide).view().quantize::<Q4>(), wide.quantize::<Q4>());
    }
}

#[test]
fn large_weights_are_the_same_on_any_threads() {
    let row = Draws::new(2).tensor::<f32>(&[7, 1, 96]);
    let weights = row.broadcast_to(&[7, 401, 96]).unwrap();
    let values = on_any_threads(|| weights.quantize::<Q4>().unwrap().dequantize());
    assert_eq!(values, row.quantize::<Q4>().unwrap().dequantize().broadcast_to(&[7, 401, 96]).unwrap());
}

#[test]
fn bytes_go_out_and_come_back() {
    type Weights = Quantized<Q8, shape![3, 64]>;
    let weights: Weights = Tensor::<f32, _>::from_fn(|[row, col]| (row * col) as f32).quantize();
    assert_eq!(format!("{weights:?}"), "Q8 [3, 64]");
    assert_eq!(Weights::from_bytes(weights.clone().into_bytes()).unwrap(), weights);
    assert_ne!(Weights::from_bytes(vec![0; 204]).unwrap(), weights);
    assert_eq!(Weights::try_from(weights.clone().into_dyn()).unwrap(), weights);
    let x = Tensor::<f32, shape![2, 64]>::ones();
    for offset in 0..4 {
        let padded = [&vec![0; offset], weights.as_bytes()].concat();
        let view = QuantizedView::<Q8, shape![3, 64]>::from_slice(&padded[offset..]).unwrap();
        assert_eq!(view, weights);
        assert_eq!(x.project(&view), x.project(&weights));
    }
}

#[test]
fn wrong_lengths_are_refused() {
    struct Side;
    let rejected = Quantized::<Q4, shape![2, 32]>::from_bytes(vec![7; 35]).unwrap_err();
    assert_eq!(rejected.to_string(), "from_bytes: shape [2, 32] takes 36 bytes as Q4, not 35");
    assert_eq!(rejected.into_inner(), [7; 35]);
    let error = DynTensor::<f32>::zeros(&[32, 48]).unwrap().quantize::<Q8>().unwrap_err();
    assert_eq!(error.to_string(), "quantize: shape [32, 48] must end in an axis that is a multiple of 32");
    for dims in [&[][..], &[33], &[usize::MAX, 32], &[0, isize::MAX as usize - 31], &[1 << 20; 4]] {
        assert_eq!(DynQuantizedView::<Q8>::from_slice(&[], dims).unwrap_err().kind(), ErrorKind::Shape, "{dims:?}");
    }
    assert!(QuantizedView::<Q8, _>::from_slice_in(&[0; 34], (Dyn::<Side>::new(1), Dyn::<Side>::new(32))).is_err());
    let dynamic = DynQuantized::<Q8>::from_bytes(vec![0; 68], &[1, 64]).unwrap();
    assert_eq!(Quantized::<Q8, shape![2, 32]>::try_from(dynamic.clone()).unwrap_err().into_inner(), dynamic);
}

#[test]
#[should_panic = "quantize: shape [2, 33] must end in an axis that is a multiple of 32"]
fn a_run_time_length_that_fills_no_blocks_panics() {
    _ = Tensor::<f32, shape![2, dyn ()]>::zeros_with([33]).quantize::<Q8>();
}
