use shapebound::prelude::*;

struct Seq;
struct Past;

fn main() {
    let a = Tensor::<f32, shape![dyn Past, 3]>::ones_with([4]);
    let b = Tensor::<f32, shape![dyn Seq, 3]>::ones_with([4]);
    let _ = a.cat::<0>(&b); // fix: let _ = a.cat_as::<0, shape![dyn Past, 3]>(&b);
}
