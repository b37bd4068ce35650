use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 4]>::ones();
    let _ = x.unfold::<0, 3, 1>(); // fix: let _ = x.unfold::<1, 3, 1>();
}
