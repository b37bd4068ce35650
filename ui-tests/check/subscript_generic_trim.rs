use shapebound::prelude::*;

fn inner<const N: usize>(a: &Tensor<f32, shape![N, N]>) -> f32 {
    a.at(ix![1..-1, 1..-1]).sum_all() // fix: a.at_dyn(ix![1..-1, 1..-1]).sum_all()
}

fn main() {
    inner(&Tensor::<f32, shape![4, 4]>::ones());
}
