use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let k = Tensor::<f32, shape![2, 3, 7, 8]>::ones();
    let _ = q.masked_attention(k.t(), &k, tensor![true, false], None).permute::<0, 2, 1, 3>(); // fix: let _ = q.attention(&k, &k);
}
