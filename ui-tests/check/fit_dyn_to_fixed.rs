use shapebound::prelude::*;

struct Batch;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, 3]>::ones_with([4]);
    let _ = a.fit::<shape![4, 3]>(); // fix: let _ = a.try_fit::<shape![4, 3]>().unwrap();
}
