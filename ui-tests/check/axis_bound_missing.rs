use shapebound::prelude::*;

fn total<S: Shape>(x: Tensor<f32, S>) {
    let _ = x.softmax::<-1>(); // fix: let _ = x.exp();
}

fn main() {
    total(Tensor::<f32, shape![2, 3]>::ones());
}
