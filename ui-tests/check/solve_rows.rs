use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3, 3]>::eye();
    let b = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.solve(&b); // fix: let _ = a.solve(b.t());
}
