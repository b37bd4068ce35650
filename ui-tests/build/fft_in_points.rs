use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2205]>::ones();
    let _ = x.irfft_in::<0, _>(Fixed::<4410>); // fix: let _ = x.irfft_in::<0, _>(Fixed::<4408>);
}
