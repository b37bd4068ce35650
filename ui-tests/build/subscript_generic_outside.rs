use shapebound::prelude::*;

fn third<const N: usize>(a: &Tensor<f32, shape![N]>) -> f32 {
    a.at(ix![2]).item() // fix: a.at(ix![1]).item()
}

fn main() {
    third(&tensor![1.0, 2.0]);
}
