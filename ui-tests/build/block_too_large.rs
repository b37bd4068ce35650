use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3, 3]>::ones();
    let _ = a.block::<shape![4, 4]>([0, 0]); // fix: let _ = a.block::<shape![3, 3]>([0, 0]).unwrap();
}
