use shapebound::prelude::*;

struct Time;

fn main() {
    let a = Tensor::<f32, shape![dyn Time]>::ones_with([8]);
    let _ = a.at(ix![1..]) - a.at(ix![..-2]); // fix: let _ = a.at(ix![2..]) - a.at(ix![..-2]);
}
