use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let b = Tensor::<f32, shape![1, 3]>::ones();
    let _ = &a + &b; // fix: let _ = &a + b.fit::<shape![Unit, 3]>();
}
