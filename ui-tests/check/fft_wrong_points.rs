use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![201]>::ones();
    let _ = x.irfft::<0, 402>(); // fix: let _ = x.irfft::<0, 400>();
}
