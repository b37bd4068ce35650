use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![dyn (), 3]>::ones_with([9]);
    let _ = a.svd(); // fix: let _ = a.svd_as::<Fixed<3>>();
}
