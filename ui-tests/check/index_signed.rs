use shapebound::prelude::*;

fn main() {
    let v = tensor![1.0f32, 2.0];
    let _ = v[-1isize]; // fix: let _ = v[v.len() - 1];
}
