use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.repeat::<shape![2, 1]>(); // fix: let _ = a.repeat_as::<shape![2, 1], shape![10006, 3]>();
}
