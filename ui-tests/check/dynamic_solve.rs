use shapebound::prelude::*;

fn main() {
    let m = tensor![[2.0f32, 0.0], [0.0, 2.0]];
    let b = tensor![1.0f32, 2.0].into_dyn();
    let _ = m.solve(&b).unwrap(); // fix: let _ = m.view().into_dyn().solve(&b).unwrap();
}
