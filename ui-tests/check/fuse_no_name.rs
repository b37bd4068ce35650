use shapebound::prelude::*;

fn main() {
    let a = tensor![[1, 2]];
    let _ = fuse!(a.t() => a * a).to_tensor(); // fix: let _ = fuse!(a = a.t() => a * a).to_tensor();
}
