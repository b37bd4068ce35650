use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = einsum!("ij,jk->ik", &a, &b).sum_all(); // fix: let _ = einsum!("ij,kj->ik", &a, &b).sum_all();
}
