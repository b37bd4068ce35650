use shapebound::prelude::*;

struct Batch;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, 2, 3]>::ones_with([4]);
    let _ = a.flatten(); // fix: let _ = a.flatten_from::<1>();
}
