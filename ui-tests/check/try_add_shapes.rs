use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let v = tensor![1.0f32, 2.0];
    let _ = a.try_add(&v); // fix: let _ = a.try_add(v.new_axis::<1>());
}
