use shapebound::prelude::*;

fn shift<const N: usize>(x: Tensor<f32, shape![N, 3]>) -> Tensor<f32, shape![N, 3]> {
    x + Tensor::<f32, shape![1, 3]>::ones() // fix: x + Tensor::<f32, shape![Unit, 3]>::ones()
}

fn main() {
    shift(Tensor::<f32, shape![2, 3]>::ones());
}
