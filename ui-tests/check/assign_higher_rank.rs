use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![3]>::ones();
    let b = Tensor::<f32, shape![1, 3]>::ones();
    a += &b; // fix: a += b.squeeze::<0>();
}
