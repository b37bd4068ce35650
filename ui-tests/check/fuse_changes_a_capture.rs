use shapebound::prelude::*;

fn main() {
    let (a, total) = (tensor![1, 2], &mut 0);
    let _ = fuse!(a => *total += a).to_tensor(); // fix: *total += fuse!(a => a).sum_all();
}
