use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 8]>::ones();
    let _ = x.rfft::<2>(); // fix: let _ = x.rfft::<1>();
}
