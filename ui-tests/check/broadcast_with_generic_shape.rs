use shapebound::prelude::*;

fn shift<S: Shape>(x: Tensor<f32, S>) {
    let _ = tensor![1.0f32, 2.0] + x; // fix: let _ = 1.0 + x;
}

fn main() {
    shift(Tensor::<f32, shape![2, 3]>::ones());
}
