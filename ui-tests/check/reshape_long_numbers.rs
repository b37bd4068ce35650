use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![70001, 2]>::ones();
    let _ = a.reshape::<shape![140002]>(); // fix: let _ = a.reshape_as::<shape![140002]>();
}
