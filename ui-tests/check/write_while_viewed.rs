use shapebound::prelude::*;

fn main() {
    let mut a = Tensor::<f32, shape![2, 3]>::ones();
    let column = a.index_axis::<1>(0).unwrap();
    a.fill(0.0); // fix: a.clone().fill(0.0);
    assert_eq!(column[[0]], 1.0);
}
