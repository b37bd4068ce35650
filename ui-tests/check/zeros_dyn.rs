use shapebound::prelude::*;

struct Batch;

fn main() {
    let _ = Tensor::<f32, shape![dyn Batch, 3]>::zeros(); // fix: let _ = Tensor::<f32, shape![dyn Batch, 3]>::zeros_with([4]);
}
