use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![5, 3]>::ones();
    let _ = x.index_add::<0>(tensor![0, 4], &x); // fix: let _ = x.index_add::<0>(tensor![0, 4], x.narrow::<0, 0, 2>());
}
