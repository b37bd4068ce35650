use shapebound::prelude::*;

fn heads<const D: usize, const E: usize>(x: &Tensor<f32, shape![D]>) {
    let _ = rearrange!(x, "(h e) -> h e", h = 4); // fix: let _ = rearrange!(x, "(h e) -> h e" as shape![4, E], h = 4);
}

fn main() {
    heads::<32, 8>(&Tensor::ones());
}
