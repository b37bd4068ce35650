use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = einsum!("ii", &a); // fix: let _ = einsum!("ij", &a);
}
