use shapebound::prelude::*;

fn main() {
    struct Time;
    let u = Tensor::<f32, shape![dyn Time]>::ones_with([9]);
    let change = fuse!(
        later = u.at(ix![2..]),
        earlier = u.at(ix![..-1]), // fix: earlier = u.at(ix![..-2]),
        now = u.at(ix![1..-1])
        => (later - earlier) / now
    );
    let _ = change.to_tensor();
}
