use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let at = tensor![0.9999f32];
    let _ = a.index_select::<0>(&at).unwrap(); // fix: let _ = a.index_select::<0>(at.round().cast::<i64>()).unwrap();
}
