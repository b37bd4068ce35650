use shapebound::prelude::*;

fn main() {
    let u = Tensor::<f32, shape![3]>::ones();
    let v = Tensor::<f32, shape![4]>::ones();
    let _ = u.dot(&v); // fix: let _ = u.dot(v.narrow::<0, 0, 3>());
}
