use shapebound::{Q8, prelude::*};

fn main() {
    let _ = Tensor::<f32, shape![5001]>::ones().quantize::<Q8>(); // fix: let _ = Tensor::<f32, shape![5024]>::ones().quantize::<Q8>();
}
