use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    a.assign_where(a.less(0.0), Tensor::<f32, shape![6]>::ones()); // fix: a.assign_where(a.less(0.0), Tensor::<f32, shape![6]>::ones().at(ix![None]));
}
