use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5, 2, 3]>::ones();
    let _ = a.eigh(); // fix: let _ = a.narrow::<2, 0, 2>().eigh();
}
