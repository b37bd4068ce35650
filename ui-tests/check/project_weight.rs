use shapebound::{Q8, prelude::*};

fn main() {
    let (x, weight) = (Tensor::<f32, shape![4, 64]>::ones(), Tensor::<f32, shape![64, 32]>::ones());
    let _ = x.project(weight.quantize::<Q8>()); // fix: let _ = x.project(weight.t().quantize::<Q8>());
}
