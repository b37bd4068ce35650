use shapebound::prelude::*;

fn main() {
    let mask = tensor![true, false];
    let _ = mask.sign(); // fix: let _ = mask.cast::<i32>().sign();
}
