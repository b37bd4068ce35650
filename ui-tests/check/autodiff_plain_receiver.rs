use shapebound::{autodiff::Tape, prelude::*};

fn main() {
    let (tape, x) = (Tape::new(), tensor![[1.0f32, 2.0]]);
    let w = tape.var(tensor![3.0, 4.0]);
    let _ = x.matmul(w).sum_all(); // fix: let _ = tape.constant(&x).matmul(w).sum_all();
}
