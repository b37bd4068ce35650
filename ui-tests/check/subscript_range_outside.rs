use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.at_mut(ix![.., 2..7]); // fix: let _ = a.at_mut(ix![.., 2..6]);
}
