use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = einsum!("...j->j", &a); // fix: let _ = einsum!("ij->j", &a);
}
