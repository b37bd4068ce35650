use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let w = Tensor::<f32, shape![2]>::ones();
    let _ = a.rms_norm(&w, 1e-5); // fix: let _ = a.t().rms_norm(&w, 1e-5);
}
