use shapebound::prelude::*;

fn main() {
    let (a, b) = (tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], tensor![1.0, 2.0]);
    let _ = fuse!(a, b => a * b).to_tensor(); // fix: let _ = fuse!(a = a.t(), b => a * b).to_tensor();
}
