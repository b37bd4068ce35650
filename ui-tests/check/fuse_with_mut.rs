use shapebound::prelude::*;

fn main() {
    let mut a = tensor![1.0, 2.0];
    fuse!(mut a => *a += 1.0); // fix: fuse_mut!(mut a => *a += 1.0);
}
