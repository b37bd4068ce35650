use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![3, 3]>::ones();
    a += a.t(); // fix: a += a.t().to_tensor();
}
