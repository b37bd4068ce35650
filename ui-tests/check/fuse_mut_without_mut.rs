use shapebound::prelude::*;

fn main() {
    let a = &mut tensor![1.0, 2.0];
    fuse_mut!(a => *a += 1.0); // fix: fuse_mut!(mut a => *a += 1.0);
}
