use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.tensordot::<axes![2], axes![1]>(&a); // fix: let _ = a.tensordot::<axes![1], axes![1]>(&a);
}
