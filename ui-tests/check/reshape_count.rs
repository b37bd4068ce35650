use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![6, 4]>::ones();
    let _ = a.reshape::<shape![5, 5]>(); // fix: let _ = a.reshape::<shape![3, 8]>();
}
