use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.det(); // fix: let _ = a.narrow::<1, 0, 2>().det();
}
