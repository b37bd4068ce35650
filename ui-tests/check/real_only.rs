use shapebound::prelude::*;

fn main() {
    let mask = tensor![true, false];
    let _ = mask.abs(); // fix: let _ = mask.cast::<i32>().abs();
}
