use shapebound::prelude::*;

fn main() {
    let v = tensor![1.0f32, 2.0];
    let _ = v[1..2]; // fix: let _ = v.at(ix![1..2]);
}
