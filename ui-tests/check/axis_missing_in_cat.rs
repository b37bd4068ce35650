use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.cat::<-3>(&a); // fix: let _ = a.cat::<-2>(&a);
}
