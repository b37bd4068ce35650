use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![5003, 3]>::ones();
    let _ = a.qr_as::<Fixed<5003>>(); // fix: let _ = a.qr_as::<Fixed<3>>();
}
