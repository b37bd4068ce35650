use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.chunk::<1, 0>(); // fix: let _ = a.chunk::<1, 1>();
}
