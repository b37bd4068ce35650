use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.repeat_as::<shape![2, 1], shape![5003, 6]>(); // fix: let _ = a.repeat_as::<shape![1, 2], shape![5003, 6]>();
}
