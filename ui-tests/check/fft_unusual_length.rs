use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![4410]>::ones();
    let _ = x.rfft::<0>(); // fix: let _ = x.rfft_as::<0, shape![2206]>();
}
