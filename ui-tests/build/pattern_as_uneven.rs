use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 30]>::ones();
    let _ = reduce!(&x, "s (h 4) -> s h" as shape![8, 6], sum); // fix: let _ = reduce!(&x, "s (h 5) -> s h" as shape![8, 6], sum);
}
