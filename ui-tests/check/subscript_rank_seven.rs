use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.at(ix![None, None, None, None, None]); // fix: let _ = a.at(ix![None, None, None, None]);
}
