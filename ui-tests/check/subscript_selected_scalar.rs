use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.assign_selected(a.less(0.0), 0.0); // fix: a.assign_where(a.less(0.0), 0.0);
}
