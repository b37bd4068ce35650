use shapebound::prelude::*;

struct Rows;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.split::<1, shape![2, dyn Rows]>(); // fix: let _ = a.slice::<1, Rows>(2..).unwrap();
}
