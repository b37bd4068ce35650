use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 2, 2, 2]>::ones();
    let _ = einsum!("abcd,defg->abcdefg", &a, &a); // fix: let _ = einsum!("abcd,defg->abcefg", &a, &a);
}
