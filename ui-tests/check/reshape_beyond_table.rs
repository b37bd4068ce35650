use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.reshape::<shape![3, 5003]>(); // fix: let _ = a.reshape_as::<shape![3, 5003]>();
}
