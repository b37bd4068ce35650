use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = (&a, &a, a.t()).cat_all::<0>(); // fix: let _ = (&a, &a, a.view()).cat_all::<0>();
}
