use shapebound::prelude::*;

struct Batch;

fn main() {
    let a = Tensor::<f32, shape![dyn Batch, 3]>::ones_with([4]);
    let _ = a.narrow::<0, 0, 2>(); // fix: let _ = a.narrow_in::<0, _>(0, Fixed::<2>).unwrap();
}
