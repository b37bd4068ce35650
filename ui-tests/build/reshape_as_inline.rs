use shapebound::prelude::*;

fn main() {
    let a = Inline::<f32, shape![4, 6]>::ones();
    let _ = a.reshape_as::<shape![5, 5]>(); // fix: let _ = a.reshape_as::<shape![3, 8]>();
}
