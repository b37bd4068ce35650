use shapebound::prelude::*;

struct Batch;

fn main() {
    let _ = Inline::<f32, shape![dyn Batch, 3]>::zeros_with([4]); // fix: let _ = Tensor::<f32, shape![dyn Batch, 3]>::zeros_with([4]);
}
