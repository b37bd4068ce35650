use shapebound::prelude::*;

fn main() {
    let v = tensor![1.0f32, 2.0];
    let mask = tensor![[true, false]];
    let _ = v.masked_fill(&mask, 0.0); // fix: let _ = v.masked_fill(mask.squeeze::<0>(), 0.0);
}
