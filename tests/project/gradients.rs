//! Gradients through `project`.

use half::{bf16, f16};
use shapebound::autodiff::{Tape, VarWeight};
use shapebound::{DynQuantizedView, Q4, Q8, WeightKind, prelude::*};

use crate::support::{Draws, assert_close, on_any_threads, trials};
use crate::{bits, cases};

/// The result, and the gradient of `x` where the result's is `dy`.
fn both_passes<'t>(
    tape: &'t Tape,
    [x, dy]: [&'t DynTensor<f32>; 2],
    weight: impl VarWeight<'t>,
) -> [DynTensor<f32>; 2] {
    let x = tape.var(x);
    let y = x.project(weight).unwrap();
    [y.to_tensor(), (y * dy).sum_all().backward().unwrap().of(x)]
}

#[test]
fn gradients_are_those_of_pytorch() {
    assert_eq!(cases("gradients").count(), 4);
    for case in cases("gradients") {
        let tape = Tape::new();
        let [x, weight, dy] = [0, 1, 2].map(|at| tape.var(case.operands[at].cast::<f32>()));
        let grads = (x.project(weight).unwrap() * dy).sum_all().backward().unwrap();
        case.check(Ok(vec![grads.of(x).cast(), grads.of(weight).cast()]), 0.0);
    }
}

#[test]
fn frozen_weights_of_any_kind_pass_gradients_on() {
    let mut draws = Draws::new(11);
    for _ in 0..trials().min(8) {
        let (rows, outputs, depth) = (draws.pick(&[0, 1, 2, 14]), draws.pick(&[0, 1, 19, 400]), 32 * draws.below(6));
        let (x, dy) = (draws.tensor::<f32>(&[rows, depth]), draws.tensor::<f32>(&[rows, outputs]));
        let weight = draws.tensor::<f32>(&[outputs, depth]);
        let (q8, q4) = (weight.quantize::<Q8>().unwrap(), weight.quantize::<Q4>().unwrap());
        let (narrow, tape) = (draws.scatter(&weight.cast::<bf16>()), Tape::new());
        let check = |[y, dx]: [DynTensor<f32>; 2], plain: DynTensor<f32>, values: &DynTensor<f32>| {
            assert_eq!(bits(&y), bits(&plain));
            assert_close(&dx.cast(), &dy.matmul(values).unwrap().cast(), 1e-4, "the input's gradient");
        };
        let lent = DynQuantizedView::<Q4>::from_slice(q4.as_bytes(), q4.dims()).unwrap();
        check(both_passes(&tape, [&x, &dy], &weight), x.project(&weight).unwrap(), &weight);
        check(both_passes(&tape, [&x, &dy], narrow.view()), x.project(narrow.view()).unwrap(), &weight);
        check(both_passes(&tape, [&x, &dy], weight.cast::<f16>()), x.project(weight.cast::<f16>()).unwrap(), &weight);
        check(both_passes(&tape, [&x, &dy], q8.clone()), x.project(&q8).unwrap(), &q8.dequantize());
        check(both_passes(&tape, [&x, &dy], lent), x.project(&q4).unwrap(), &q4.dequantize());
    }
}

#[test]
fn large_gradients_have_the_same_bits_on_any_threads() {
    let mut draws = Draws::new(12);
    let (x, dy) = (draws.tensor::<f32>(&[9, 352]), draws.tensor::<f32>(&[9, 200]));
    let weight = draws.tensor::<f32>(&[200, 352]).quantize::<Q4>().unwrap();
    let dx = on_any_threads(|| both_passes(&Tape::new(), [&x, &dy], &weight)[1].clone());
    assert_close(&dx.cast(), &dy.matmul(weight.dequantize()).unwrap().cast(), 1e-4, "the input's gradient");
}

#[test]
fn an_adapter_is_trained_beside_a_frozen_weight_of_any_kind() {
    fn gradient<K: WeightKind>() -> Tensor<f32, shape![32, 2]> {
        let (tape, frozen) = (Tape::new(), K::matrix(&Tensor::<f32, shape![3, 32]>::ones()));
        let adapter = tape.var(Tensor::<f32, shape![32, 2]>::zeros());
        tape.constant(tensor![[1.0, 2.0]]).project(adapter).project(&frozen).sum_all().backward().of(adapter)
    }
    assert_eq!(gradient::<f32>().to_vec(), [3.0, 6.0].repeat(32));
    assert_eq!(gradient::<Q4>(), gradient::<bf16>());
}
