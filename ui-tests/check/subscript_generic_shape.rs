use shapebound::prelude::*;

fn first<S: Shape>(a: &Tensor<f32, S>) -> f32 {
    a.at(ix![0]).sum_all() // fix: a.view().into_dyn().at(ix![0]).unwrap().sum_all()
}

fn main() {
    first(&tensor![1.0, 2.0]);
}
