use shapebound::prelude::*;

fn main() {
    let a = Tensor::<i32, shape![2, 3]>::ones();
    let _ = a.softmax::<-1>(); // fix: let _ = a.cast::<f32>().softmax::<-1>();
}
