use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8]>::ones().fft::<0>();
    let _ = x.rfft::<0>(); // fix: let _ = x.fft::<0>();
}
