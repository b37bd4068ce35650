use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let mask = Tensor::<bool, shape![2]>::ones();
    let _ = a.masked_fill(&mask, 0.0); // fix: let _ = a.masked_fill(mask.new_axis::<1>(), 0.0);
}
