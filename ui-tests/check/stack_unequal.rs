use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = (&a, a.t()).stack::<0>(); // fix: let _ = (&a, a.view()).stack::<0>();
}
