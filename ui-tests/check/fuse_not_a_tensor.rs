use shapebound::prelude::*;

fn main() {
    let (a, b) = (tensor![1.0, 2.0], vec![1.0, 2.0]);
    let _ = fuse!(a, b => a * b).to_tensor(); // fix: let _ = fuse!(a => a * b[0]).to_tensor();
}
