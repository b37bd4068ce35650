use shapebound::prelude::*;

struct Seq;
struct Past;
struct Rows;

fn main() {
    let a = Tensor::<f32, shape![dyn Past, 3]>::ones_with([4]);
    let b = Tensor::<f32, shape![dyn Seq, 3]>::ones_with([4]);
    let _ = (&a, &b, &a).cat_all::<0>(); // fix: let _ = (&a, &b, &a).cat_all_as::<0, shape![dyn Rows, 3]>();
}
