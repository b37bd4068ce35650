use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    let b = tensor![1u8, 2, 3];
    let _ = einsum!("i,i", &a, &b); // fix: let _ = einsum!("i,i", &a, b.cast::<f32>());
}
