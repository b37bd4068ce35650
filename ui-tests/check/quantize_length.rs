use shapebound::{Q4, Quantized, prelude::*};

fn main() {
    let weight = Tensor::<f32, shape![64, 48]>::ones();
    let _: Quantized<Q4, _> = weight.quantize(); // fix: let _: Quantized<Q4, _> = weight.pad::<1, 0, 16>(0.0).quantize();
}
