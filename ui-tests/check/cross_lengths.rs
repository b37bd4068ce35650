use shapebound::prelude::*;

fn main() {
    let u = Tensor::<f32, shape![3]>::ones();
    let v = Tensor::<f32, shape![4]>::ones();
    let _ = u.cross(&v); // fix: let _ = u.cross(v.narrow::<0, 0, 3>());
}
