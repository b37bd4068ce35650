use shapebound::prelude::*;

fn main() {
    let (a, b) = (tensor![1.0, 2.0], tensor![1.0, 2.0].into_dyn());
    let _ = fuse!(a, b => a * b).to_tensor(); // fix: let _ = fuse!(b, a => a * b).to_tensor();
}
