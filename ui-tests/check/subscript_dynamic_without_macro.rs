use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.into_dyn().at(1..3); // fix: let _ = a.into_dyn().at(ix![1..3]);
}
