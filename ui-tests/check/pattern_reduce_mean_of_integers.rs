use shapebound::prelude::*;

fn main() {
    let x = tensor![1, 2];
    let _ = reduce!(&x, "n ->", mean); // fix: let _ = reduce!(x.cast::<f32>(), "n ->", mean);
}
