use shapebound::prelude::*;

fn main() {
    let a = &mut tensor![[1.0, 2.0]];
    fuse_mut!(mut row = a.at(ix![0]) => *row += 1.0); // fix: fuse_mut!(mut row = a.at_mut(ix![0]) => *row += 1.0);
}
