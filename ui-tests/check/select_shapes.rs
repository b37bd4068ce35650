use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let mask = Tensor::<bool, shape![3, 2]>::ones();
    let _ = mask.select(&a, 0.0); // fix: let _ = mask.t().select(&a, 0.0);
}
