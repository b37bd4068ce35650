use shapebound::prelude::*;

struct Batch;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, 3]>::ones_with([4]);
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = &a - &b; // fix: let _ = &a - b.fit::<shape![dyn Batch, 3]>();
}
