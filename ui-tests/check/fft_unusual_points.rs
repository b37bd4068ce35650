use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2206]>::ones();
    let _ = x.irfft::<0, 4410>(); // fix: let _ = x.irfft_in::<0, _>(Fixed::<4410>);
}
