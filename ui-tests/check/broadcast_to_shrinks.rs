use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.broadcast_to::<shape![2, 1]>(); // fix: let _ = a.broadcast_to::<shape![4, 2, 3]>();
}
