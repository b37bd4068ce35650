use shapebound::prelude::*;

fn total<S: Axis<-1>>(x: Tensor<f32, S>) {
    let _ = x.sum::<0>(); // fix: let _ = x.sum::<-1>();
}

fn main() {
    total(Tensor::<f32, shape![2, 3]>::ones());
}
