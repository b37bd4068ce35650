use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let at = tensor![[0], [1]].into_dyn();
    let _ = a.spread::<1>(&at, 0.0).unwrap(); // fix: let _ = a.view().into_dyn().spread(1, &at, 0.0).unwrap();
}
