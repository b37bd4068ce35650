use shapebound::prelude::*;

fn main() {
    let (mut a, b) = (tensor![1.0f32, 2.0], tensor![1u8, 2]);
    a.assign(fuse!(b => b * b)); // fix: a.assign(fuse!(b => f32::from(b * b)));
}
