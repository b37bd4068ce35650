use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 2, 3]>::ones();
    let b = Tensor::<f32, shape![5, 3, 2]>::ones();
    let _ = a.matmul(&b); // fix: let _ = a.matmul(b.narrow::<0, 0, 4>());
}
