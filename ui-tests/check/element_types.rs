use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f64, shape![2, 3]>::ones();
    let _ = a.maximum(&b); // fix: let _ = a.maximum(b.cast::<f32>());
}
