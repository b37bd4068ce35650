use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    a.broadcast_to::<shape![2, 3]>().fill(0.0); // fix: a.broadcast_to::<shape![2, 3]>().to_tensor().fill(0.0);
}
