use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![2]>::ones();
    a.assign(&b); // fix: a.assign(b.new_axis::<1>());
}
