use shapebound::prelude::*;

struct Batch;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, 6]>::ones_with([4]);
    let _ = a.reshape::<shape![dyn Batch, 2, 3]>(); // fix: let _ = a.reshape_as::<shape![dyn Batch, 2, 3]>();
}
