use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 1, 1, 1, 1, 4]>::ones();
    let _ = x.unfold::<-1, 3, 1>(); // fix: let _ = x.squeeze::<0>().unfold::<-1, 3, 1>();
}
