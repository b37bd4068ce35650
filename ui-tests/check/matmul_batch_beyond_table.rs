use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 2, 3]>::ones();
    let b = Tensor::<f32, shape![1, 3, 2]>::ones();
    let _ = a.matmul(&b); // fix: let _ = a.matmul(b.squeeze::<0>());
}
