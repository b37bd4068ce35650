use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![3, 2]>::ones();
    let _ = a == b; // fix: let _ = a == b.t();
}
