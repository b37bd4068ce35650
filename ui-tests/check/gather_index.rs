use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let index = Tensor::<u8, shape![3, 1]>::ones();
    let _ = a.gather::<1>(&index); // fix: let _ = a.gather::<1>(index.narrow::<0, 0, 2>());
}
