use shapebound::prelude::*;

fn main() {
    let x = Tensor::<i32, shape![8]>::ones();
    let _ = x.fft::<0>(); // fix: let _ = x.cast::<f32>().fft::<0>();
}
