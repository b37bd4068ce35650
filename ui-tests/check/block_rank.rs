use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.block::<shape![2]>([1, 1]).unwrap(); // fix: let _ = a.block::<shape![1, 2]>([1, 1]).unwrap();
}
