use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = (&a, &a).stack::<3>(); // fix: let _ = (&a, &a).stack::<2>();
}
