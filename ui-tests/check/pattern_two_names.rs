use shapebound::prelude::*;

struct Batch;
struct Seq;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, dyn Seq]>::ones_with([2, 3]);
    let _ = einsum!("bs,sb,bs->b", &a, &a, &a); // fix: let _ = einsum!("bs,bs,bs->b", &a, &a, &a);
}
