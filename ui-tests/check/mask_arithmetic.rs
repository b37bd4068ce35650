use shapebound::prelude::*;

fn main() {
    let mask = tensor![true, false];
    let _ = mask.sum_all(); // fix: let _ = mask.cast::<usize>().sum_all();
}
