use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.moveaxis::<0, 2>(); // fix: let _ = a.moveaxis::<0, 1>();
}
