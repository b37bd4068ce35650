use shapebound::prelude::*;

fn main() {
    let (a, n) = (tensor![1.0f32, 2.0], tensor![1u8, 2]);
    let _ = fuse!(a, n => a * n).to_tensor(); // fix: let _ = fuse!(a, n => a * f32::from(n)).to_tensor();
}
