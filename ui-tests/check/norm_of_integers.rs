use shapebound::prelude::*;

fn main() {
    let a = tensor![3i32, 4];
    let _ = a.norm_all(); // fix: let _ = a.cast::<f64>().norm_all();
}
