use shapebound::prelude::*;

fn main() {
    let a = tensor![[1.0f32, 2.0], [3.0, 4.0]];
    let d = a.clone().into_dyn();
    let _ = a.cat::<0>(d); // fix: let _ = a.cat::<0>(Tensor::<f32, shape![2, 2]>::try_from(d).unwrap());
}
