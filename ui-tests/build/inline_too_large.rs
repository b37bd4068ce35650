use shapebound::prelude::*;

fn main() {
    let _ = Inline::<f32, shape![128, 128]>::zeros(); // fix: let _ = Tensor::<f32, shape![128, 128]>::zeros();
}
