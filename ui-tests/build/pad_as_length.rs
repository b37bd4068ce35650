use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.pad_as::<0, 1, 1, shape![5004, 3]>(0.0); // fix: let _ = a.pad_as::<0, 1, 1, shape![5005, 3]>(0.0);
}
