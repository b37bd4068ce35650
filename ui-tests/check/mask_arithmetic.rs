use shapebound::prelude::*;

fn main() {
    let mask = tensor![true, false];
    let _ = mask.try_add(true); // fix: let _ = mask.cast::<usize>().try_add(1);
}
