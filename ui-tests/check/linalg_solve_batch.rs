use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5, 3, 3]>::ones();
    let b = Tensor::<f32, shape![3, 1]>::ones();
    let _ = a.solve(&b); // fix: let _ = a.solve(b.broadcast_to::<shape![5, 3, 1]>());
}
