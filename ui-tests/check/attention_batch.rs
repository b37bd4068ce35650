use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let k = Tensor::<f32, shape![4, 3, 7, 8]>::ones();
    let _ = q.attention(&k, &k); // fix: let _ = q.attention(k.narrow::<0, 0, 2>(), k.narrow::<0, 0, 2>());
}
