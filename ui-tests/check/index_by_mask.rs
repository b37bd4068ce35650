use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let mask = tensor![true, false];
    let _ = a.index_select::<0>(&mask).unwrap(); // fix: let _ = a.filter_rows::<()>(&mask);
}
