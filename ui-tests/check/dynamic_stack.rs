use shapebound::prelude::*;

fn main() {
    let a = tensor![[1.0f32, 2.0], [3.0, 4.0]];
    let d = a.clone().into_dyn();
    let _ = (&a, d).stack::<0>(); // fix: let _ = DynTensor::stack(0, &[a.into_dyn(), d]).unwrap();
}
