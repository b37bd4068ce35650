use shapebound::prelude::*;

fn square<const ROWS: usize, const COLUMNS: usize>(a: &Tensor<f32, shape![ROWS, COLUMNS]>) {
    let _ = a.reshape_as::<shape![ROWS, ROWS]>(); // fix: let _ = a.reshape_as::<shape![COLUMNS, ROWS]>();
}

fn main() {
    square::<4, 6>(&Tensor::ones());
}
