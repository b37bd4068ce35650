use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.narrow_as::<0, 4, shape![5000, 3]>(); // fix: let _ = a.narrow_as::<0, 3, shape![5000, 3]>();
}
