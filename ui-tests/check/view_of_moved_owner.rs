use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let view = a.t();
    let sum = a + 1.0; // fix: let sum = &a + 1.0;
    assert_eq!(view.len(), sum.len());
}
