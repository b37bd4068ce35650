use shapebound::prelude::*;

fn main() {
    let a = tensor![[2i32, 0], [0, 2]];
    let _ = a.svd(); // fix: let _ = a.cast::<f64>().svd();
}
