use shapebound::prelude::*;

struct Seen;

fn main() {
    let _ = Growing::<f32, shape![dyn Seen, 3], 1>::new_in((Dyn::new(2),)); // fix: let _ = Growing::<f32, shape![dyn Seen, 3], 0>::new();
}
