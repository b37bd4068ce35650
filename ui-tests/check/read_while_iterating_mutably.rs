use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![2, 3]>::ones();
    for mut row in a.axis_iter_mut::<0>() {
        row[[0]] = a[[0, 1]]; // fix: row[[0]] = row[[1]];
    }
}
