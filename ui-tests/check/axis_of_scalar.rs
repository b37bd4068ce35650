use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![]>::ones();
    let _ = a.sum::<0>(); // fix: let _ = a.sum_all();
}
