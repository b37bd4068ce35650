use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![101, 103]>::ones();
    let _ = a.flatten(); // fix: let _ = a.reshape_as::<shape![10403]>();
}
