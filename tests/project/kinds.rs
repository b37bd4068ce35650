//! Code that is generic over the kind of weight, and the types of results.

use half::{bf16, f16};
use shapebound::{ErrorKind, Q4, Q8, Quantized, Result, Weight, WeightKind, prelude::*};

use crate::support::{Draws, on_any_threads};

#[derive(Clone, Debug, PartialEq)]
struct Model<K: WeightKind, const WORDS: usize, const WIDTH: usize> {
    words: K::Matrix<(Fixed<WORDS>, Fixed<WIDTH>)>,
}

impl<K: WeightKind, const WORDS: usize, const WIDTH: usize> Model<K, WORDS, WIDTH> {
    fn new(stored: View<'_, bf16, shape![WORDS, WIDTH]>) -> Self {
        Self { words: K::matrix(&stored) }
    }

    fn logits<Seq: Dim>(&self, ids: &Tensor<u32, (Seq,)>) -> Result<Tensor<f32, shape![type Seq, WORDS]>> {
        Ok(self.words.embedding(ids)?.project(&self.words))
    }
}

#[test]
fn one_model_takes_every_kind() {
    fn check<K: WeightKind>(tolerance: f32) {
        let stored =
            Tensor::<bf16, shape![5, 64]>::from_fn(|[row, col]| bf16::from_f32(((row + col * col) % 16) as f32 - 8.0));
        let (model, wide) = (Model::<K, 5, 64>::new(stored.view()), stored.cast::<f32>());
        let wanted = wide.embedding(tensor![4, 0]).unwrap().matmul(wide.t());
        assert!((model.logits(&tensor![4, 0]).unwrap() - &wanted).abs().max_all() <= tolerance * wanted.max_all());
        assert_eq!(model.logits(&tensor![5]).unwrap_err().kind(), ErrorKind::Index);
    }
    check::<f32>(0.0);
    check::<bf16>(0.0);
    check::<f16>(0.0);
    check::<Q8>(0.01);
    check::<Q4>(0.2);
}

#[test]
fn embedding_reads_the_stored_values() {
    fn rows(table: &impl Weight<shape![9, 96]>, ids: &Tensor<u8, shape![3, 2]>) -> Tensor<f32, shape![3, 2, 96]> {
        table.embedding(ids).unwrap()
    }
    let table = Tensor::<f32, shape![9, 96]>::try_from(Draws::new(8).tensor(&[9, 96])).unwrap();
    let (ids, q8, q4) = (tensor![[8, 0], [3, 3], [1, 7]], table.quantize::<Q8>(), table.quantize::<Q4>());
    assert_eq!(rows(&q8, &ids), q8.dequantize().embedding(&ids).unwrap());
    assert_eq!(q4.embedding(&ids).unwrap(), q4.dequantize().embedding(&ids).unwrap());
    assert_eq!(q4.clone().into_dyn().embedding(&ids).unwrap(), rows(&q4, &ids).into_dyn());
    assert_eq!(rows(&table.t().cast::<f16>().t(), &ids), table.embedding(&ids).unwrap());
    assert_eq!(q8.embedding(tensor![-1]).unwrap_err(), table.embedding(tensor![-1]).unwrap_err());

    let narrow = table.cast::<bf16>();
    let keeps_its_type: Vec<Tensor<bf16, _>> = [&narrow].iter().map(|table| table.embedding(&ids).unwrap()).collect();
    assert_eq!(keeps_its_type[0].cast::<f32>(), rows(&narrow, &ids));
}

#[test]
fn a_large_embedding_is_the_same_on_any_threads() {
    let table = Draws::new(9).tensor::<f32>(&[11, 128]).quantize::<Q8>().unwrap();
    let ids = DynTensor::from_fn(&[1100], |at| at[0] * 7 % 11).unwrap();
    assert_eq!(on_any_threads(|| table.embedding(&ids)), table.dequantize().embedding(&ids));
}

#[test]
fn results_are_inline_if_both_operands_are() {
    let (x, weight) = (inline![1.0f32, 2.0], inline![[3.0f32, 4.0]]);
    let both: Inline<f32, shape![1]> = x.project(weight.cast::<bf16>());
    let one: Tensor<f32, shape![1]> = x.project(weight.view());
    assert_eq!((both[[0]], one[[0]]), (11.0, 11.0));
}

#[test]
fn quantize_takes_generic_and_unusual_lengths() {
    fn shrink<S: Shape>(weights: &Tensor<f32, S>) -> Quantized<Q4, S> {
        weights.quantize()
    }
    let weights = Tensor::<f32, shape![1, 4128]>::ones();
    assert_eq!(weights.quantize::<Q4>(), shrink(&weights));
    assert_eq!(weights.project(shrink(&weights)), tensor![[4128.0]]);
}
