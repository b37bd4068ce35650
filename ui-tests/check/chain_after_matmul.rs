use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3, 4]>::ones();
    let _ = x.matmul(&x).permute::<1, 0, 2>(); // fix: let _ = x.matmul(x.t()).permute::<1, 0, 2>();
}
