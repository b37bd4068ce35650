use shapebound::prelude::*;

fn main() {
    let v = tensor![1.0f32, 2.0];
    let _ = v.pow(2); // fix: let _ = v.pow(2.0);
}
