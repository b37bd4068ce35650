use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.narrow::<0, 1, 2>(); // fix: let _ = a.narrow_as::<0, 1, shape![2, 3]>();
}
