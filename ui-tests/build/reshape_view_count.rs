use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.reshape_view::<shape![5, 5]>(); // fix: let _ = a.reshape_view::<shape![3, 8]>();
}
