use shapebound::prelude::*;

#[derive(Clone, Copy)]
struct Dual(f64, f64);

fn main() {
    let x = tensor![Dual(1.0, 0.0), Dual(2.0, 1.0)];
    let _ = x.cast::<f64>(); // fix: let _ = x.map(|x| x.0 + x.1).cast::<f64>();
}
