use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![1, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    a += &b; // fix: a += b.sum_keepdim::<0>();
}
