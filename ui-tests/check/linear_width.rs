use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![64, 784]>::ones();
    let w = Tensor::<f32, shape![784, 10]>::ones();
    let bias = Tensor::<f32, shape![10]>::ones();
    let _ = x.linear(&w, &bias); // fix: let _ = x.linear(w.t(), &bias);
}
