use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = einsum!("bij,kj->ik", &a, &b); // fix: let _ = einsum!("ij,kj->ik", &a, &b);
}
