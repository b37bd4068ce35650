use shapebound::{Rotary, RotaryPairs, prelude::*};

fn main() {
    let table = Rotary::new(Fixed::<4>, RotaryPairs::Halves, 1e4, 9).unwrap();
    let x = Tensor::<f32, shape![3, 8]>::ones();
    let _ = x.rotary(&table, 0); // fix: let _ = x.reshape::<shape![3, 2, 4]>().transpose::<0, 1>().rotary(&table, 0);
}
