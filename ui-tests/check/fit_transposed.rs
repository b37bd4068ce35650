use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.view().fit::<shape![3, 2]>(); // fix: let _ = a.t();
}
