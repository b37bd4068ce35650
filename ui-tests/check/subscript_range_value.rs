use shapebound::prelude::*;

fn main() {
    let (a, rows) = (Tensor::<f32, shape![4, 6]>::ones(), 1..3);
    let _ = a.at(ix![rows]); // fix: let _ = a.at(ix![rows.start..rows.end]);
}
