use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![1, 3]>::ones();
    let _ = a.squeeze::<1>(); // fix: let _ = a.squeeze::<0>();
}
