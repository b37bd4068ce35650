use shapebound::prelude::*;

struct Batch;
struct Seq;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, dyn Seq]>::ones_with([4, 4]);
    let b = Tensor::<f32, shape![dyn Seq, dyn Batch]>::ones_with([4, 4]);
    let _ = &a * &b; // fix: let _ = &a * b.t();
}
