use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.split::<0, shape![3, 5000]>(); // fix: let _ = a.split_as::<0, shape![3, 5000]>();
}
