use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let k = Tensor::<f32, shape![2, 4, 7, 8]>::ones();
    let _ = q.attention(&k, &k); // fix: let _ = q.attention(k.narrow::<1, 0, 3>(), k.narrow::<1, 0, 3>());
}
