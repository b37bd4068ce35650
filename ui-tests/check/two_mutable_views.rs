use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4]>::ones();
    let mut front = a.narrow_mut::<0, 0, 2>();
    a.narrow_mut::<0, 1, 2>().fill(0.0); // fix: front.flip_mut::<0>().fill(0.0);
    front.fill(2.0);
}
