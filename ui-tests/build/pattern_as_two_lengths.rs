use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = einsum!("ij,jk" as shape![2, 4], &a, &b); // fix: let _ = einsum!("ij,kj" as shape![2, 4], &a, &b);
}
