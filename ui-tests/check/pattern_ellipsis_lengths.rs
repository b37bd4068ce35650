use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = einsum!("...j,...j", &a, &b); // fix: let _ = einsum!("...j,kj", &a, &b);
}
