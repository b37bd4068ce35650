use shapebound::prelude::*;

fn main() {
    let q = Tensor::<f32, shape![2, 6, 5, 8]>::ones();
    let mask = Tensor::<bool, shape![2, 5]>::full(true);
    let _ = q.masked_attention(&q, &q, &mask, None); // fix: let _ = q.masked_attention(&q, &q, mask.new_axis::<1>().new_axis::<1>(), None);
}
