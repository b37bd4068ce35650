use shapebound::prelude::*;

fn main() {
    let u = Tensor::<f32, shape![3]>::ones();
    let v = Tensor::<f32, shape![5, 3]>::ones();
    let _ = u.cross(&v); // fix: let _ = -v.cross(&u);
}
