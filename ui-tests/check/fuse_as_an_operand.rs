use shapebound::prelude::*;

fn main() {
    let (a, b) = (tensor![1.0f32, 2.0], tensor![1.0f32, 2.0]);
    let _ = &a + fuse!(b => b * b); // fix: let _ = fuse!(a, b => a + b * b).to_tensor();
}
