use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let w = Tensor::<f32, shape![3]>::ones();
    let bias = Tensor::<f32, shape![2]>::ones();
    let _ = a.layer_norm(&w, &bias, 1e-5); // fix: let _ = a.layer_norm(&w, &w, 1e-5);
}
