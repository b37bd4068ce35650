use shapebound::{prelude::*, shape::Dot};

struct Mine;
impl Dot<Mine> for shape![2] {} // fix: impl Mine {}

fn main() {
    let _ = (Mine, Unit);
}
