use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.sum_axes::<axes![1, -1]>(); // fix: let _ = a.sum_axes::<axes![0, -1]>();
}
