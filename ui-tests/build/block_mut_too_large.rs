use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![3, 3]>::ones();
    let _ = a.block_mut::<shape![4, 4]>([0, 0]); // fix: let _ = a.block_mut::<shape![3, 3]>([0, 0]).unwrap();
}
