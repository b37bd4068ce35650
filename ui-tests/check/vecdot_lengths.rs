use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.vecdot::<-1>(tensor![1.0, 2.0]); // fix: let _ = a.vecdot::<0>(tensor![1.0, 2.0]);
}
