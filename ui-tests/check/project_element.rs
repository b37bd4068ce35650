use shapebound::prelude::*;

fn main() {
    let (x, weight) = (Tensor::<f32, shape![4, 3]>::ones(), Tensor::<f64, shape![2, 3]>::ones());
    let _ = x.project(&weight); // fix: let _ = x.project(weight.cast::<f32>());
}
