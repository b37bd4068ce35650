use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3, 4]>::ones();
    let _ = a.permute::<1, 0>(); // fix: let _ = a.permute::<1, 0, 2>();
}
