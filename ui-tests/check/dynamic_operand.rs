use shapebound::prelude::*;

fn main() {
    let mut a = tensor![1.0f32, 2.0];
    let d = a.clone().into_dyn();
    a += d; // fix: a += Tensor::<f32, shape![2]>::try_from(d).unwrap();
}
