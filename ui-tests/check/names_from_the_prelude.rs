use shapebound::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let b = Tensor::<f32, _>::ones_in((Dyn::<()>::new(2), Unit, Fixed::<2>));
    let _ = &a + &b; // fix: let _ = a.t() + &b;
}
