use shapebound::prelude::*;

struct Seen;

fn main() {
    let mut rows = Growing::<i32, shape![dyn Seen, 3], 0>::new();
    rows.append(tensor![[1, 2]]); // fix: rows.append(tensor![[1, 2, 3]]);
}
