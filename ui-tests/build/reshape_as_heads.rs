use shapebound::prelude::*;

struct Seq;

fn main() {
    let a = Tensor::<f32, shape![dyn Seq, 384]>::ones_with([4]);
    let _ = a.reshape_as::<shape![dyn Seq, 12, 30]>(); // fix: let _ = a.reshape_as::<shape![dyn Seq, 12, 32]>();
}
