use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let index = Tensor::<u8, shape![2, 2]>::ones();
    let _ = a.spread::<1>(&index, &a); // fix: let _ = a.spread::<1>(&index, a.narrow::<1, 0, 2>());
}
