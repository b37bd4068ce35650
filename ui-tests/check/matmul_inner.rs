use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![64, 784]>::ones();
    let w = Tensor::<f32, shape![10, 784]>::ones();
    let _ = x.matmul(&w); // fix: let _ = x.matmul(w.t());
}
