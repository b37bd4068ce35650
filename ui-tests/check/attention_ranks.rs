use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let k = Tensor::<f32, shape![3, 7, 8]>::ones();
    let _ = q.attention(&k, &k); // fix: let _ = q.attention(k.new_axis::<0>(), k.new_axis::<0>());
}
