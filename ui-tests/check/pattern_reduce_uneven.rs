use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = reduce!(&x, "(h 4) (w 4) -> h w", max); // fix: let _ = reduce!(&x, "(h 2) (w 2) -> h w", max);
}
