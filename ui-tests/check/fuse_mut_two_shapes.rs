use shapebound::prelude::*;

fn main() {
    let (a, b) = (&mut tensor![[1.0, 2.0]], &mut tensor![[1.0], [2.0]]);
    fuse_mut!(mut a, mut b => std::mem::swap(a, b)); // fix: fuse_mut!(mut a, mut b = b.t_mut() => std::mem::swap(a, b));
}
