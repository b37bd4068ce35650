use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.matmul(2.0); // fix: let _ = a * 2.0;
}
