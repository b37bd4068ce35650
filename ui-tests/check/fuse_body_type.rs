use shapebound::prelude::*;

fn main() {
    let (a, n) = (tensor![1.0f32, 2.0], tensor![1i32, 2]);
    let _ = fuse!(a, n => if n { a } else { 0.0 }).to_tensor(); // fix: let _ = fuse!(a, n => if n > 1 { a } else { 0.0 }).to_tensor();
}
