use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let mask = tensor![true, false];
    let _ = a.masked_select::<()>(&mask); // fix: let _ = a.masked_select::<()>(mask.new_axis::<-1>());
}
