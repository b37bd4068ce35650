use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let mask = tensor![1u32, 1, 1, 0, 0];
    let _ = q.masked_attention(&q, &q, &mask, None); // fix: let _ = q.masked_attention(&q, &q, mask.not_equal(0), None);
}
