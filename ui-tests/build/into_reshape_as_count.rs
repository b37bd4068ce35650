use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.into_reshape_as::<shape![5, 5]>(); // fix: let _ = a.into_reshape_as::<shape![3, 8]>();
}
