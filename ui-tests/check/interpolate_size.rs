use shapebound::{Interpolation, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![3, 4, 4]>::ones();
    let _ = x.interpolate::<shape![3, 8, 8]>(Interpolation::Nearest); // fix: let _ = x.interpolate::<shape![8, 8]>(Interpolation::Nearest);
}
