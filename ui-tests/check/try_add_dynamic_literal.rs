use shapebound::prelude::*;

fn main() {
    let v = tensor![1.0f32, 2.0];
    let _ = v.into_dyn().try_add(2); // fix: let _ = v.into_dyn().try_add(2.0);
}
