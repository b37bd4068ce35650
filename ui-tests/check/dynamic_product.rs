use shapebound::prelude::*;

fn main() {
    let a = tensor![[1.0f32, 2.0], [3.0, 4.0]];
    let d = a.clone().into_dyn();
    let _ = a.matmul(d); // fix: let _ = a.view().into_dyn().matmul(d).unwrap();
}
