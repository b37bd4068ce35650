use shapebound::prelude::*;

fn main() {
    let a = tensor![1i32, 2];
    let _ = a.exp(); // fix: let _ = a.cast::<f64>().exp();
}
