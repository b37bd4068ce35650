use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.repeat::<shape![2]>(); // fix: let _ = a.repeat::<shape![2, 1]>();
}
