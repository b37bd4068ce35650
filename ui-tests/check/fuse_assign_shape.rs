use shapebound::prelude::*;

fn main() {
    let (mut a, b) = (tensor![1.0, 2.0], tensor![1.0, 2.0, 3.0]);
    a.add_assign(fuse!(b => b * b)); // fix: a.add_assign(fuse!(b = b.at(ix![1..]) => b * b));
}
