use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, shape![4, 3]>::ones();
    let _ = a.vecdot::<-1>(&b); // fix: let _ = a.vecdot::<-1>(b.new_axis::<1>());
}
