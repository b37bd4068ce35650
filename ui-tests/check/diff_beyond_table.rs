use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.diff::<0>(); // fix: let _ = a.diff_as::<0, shape![5002, 3]>();
}
