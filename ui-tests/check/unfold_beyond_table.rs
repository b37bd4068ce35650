use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![5003]>::ones();
    let _ = x.unfold::<0, 3, 1>(); // fix: let _ = x.unfold_as::<0, 3, 1, shape![5001, 3]>();
}
