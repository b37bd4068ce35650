use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    let _ = a.qr(); // fix: let _ = a.new_axis::<1>().qr();
}
