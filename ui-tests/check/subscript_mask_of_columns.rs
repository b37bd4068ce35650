use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    a.assign_where(a.at(ix![0]).less(0.0), 0.0); // fix: a.assign_where(a.at(ix![.., 0]).less(0.0), 0.0);
}
