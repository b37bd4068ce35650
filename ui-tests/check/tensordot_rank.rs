use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 2, 2, 2]>::ones();
    let _ = a.tensordot::<axes![], axes![]>(&a); // fix: let _ = a.tensordot::<axes![0], axes![0]>(&a);
}
