use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    let _ = a.t(); // fix: let _ = a.unsqueeze::<1>();
}
