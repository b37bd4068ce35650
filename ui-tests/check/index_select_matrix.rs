use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let index = Tensor::<u8, shape![2, 1]>::ones();
    let _ = a.index_select::<0>(&index); // fix: let _ = a.index_select::<0>(index.squeeze::<1>());
}
