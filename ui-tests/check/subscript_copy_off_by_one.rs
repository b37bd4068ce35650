use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![4, 6]>::ones();
    a.copy_within(ix![..-2], ix![1..]); // fix: a.copy_within(ix![..-1], ix![1..]);
}
