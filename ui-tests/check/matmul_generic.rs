use shapebound::prelude::*;

fn project<B: Dim, const I: usize, const O: usize>(x: Tensor<f32, shape![type B, I]>, w: Tensor<f32, shape![O, I]>) {
    let _ = x.matmul(&w); // fix: let _ = x.matmul(w.t());
}

fn main() {
    project::<Fixed<2>, 3, 4>(Tensor::ones(), Tensor::ones());
}
