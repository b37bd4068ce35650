use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![2, 3]>::ones();
    a.view().fill(0.0); // fix: a.view_mut().fill(0.0);
}
