use shapebound::prelude::*;

struct Batch;
struct Seq;

fn main() {
    let x = Tensor::<f32, shape![dyn Batch, dyn Seq, 6]>::ones_with([2, 3]);
    let _ = rearrange!(&x, "b s (h e) -> b s h e" as shape![dyn Seq, dyn Batch, 2, 3], h = 2); // fix: let _ = rearrange!(&x, "b s (h e) -> b s h e" as shape![_, _, 2, 3], h = 2);
}
