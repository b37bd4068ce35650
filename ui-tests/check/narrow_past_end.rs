use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.narrow::<1, 2, 2>(); // fix: let _ = a.narrow::<1, 1, 2>();
}
