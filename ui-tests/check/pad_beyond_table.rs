use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4096]>::ones();
    let _ = a.pad::<0, 1, 0>(0.0); // fix: let _ = a.pad_as::<0, 1, 0, shape![4097]>(0.0);
}
