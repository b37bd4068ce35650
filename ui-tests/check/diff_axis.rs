use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.diff::<2>(); // fix: let _ = a.diff::<1>();
}
