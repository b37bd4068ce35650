use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3, 4]>::ones();
    let _ = a.permute::<0, 0, 1>(); // fix: let _ = a.permute::<2, 0, 1>();
}
