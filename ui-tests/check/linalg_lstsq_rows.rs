use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5, 2]>::ones();
    let b = Tensor::<f32, shape![3, 5]>::ones();
    let _ = a.lstsq(&b); // fix: let _ = a.lstsq(b.t());
}
