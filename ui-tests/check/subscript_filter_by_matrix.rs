use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4, 6]>::ones();
    let _ = a.filter_rows::<()>(a.less(0.0)); // fix: let _ = a.filter_rows::<()>(a.less(0.0).any::<1>());
}
