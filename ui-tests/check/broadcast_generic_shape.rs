use shapebound::prelude::*;

fn shift<S: Shape>(x: Tensor<f32, S>) {
    let _ = x + tensor![1.0f32, 2.0]; // fix: let _ = x + 1.0;
}

fn main() {
    shift(Tensor::<f32, shape![2, 3]>::ones());
}
