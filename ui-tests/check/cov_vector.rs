use shapebound::prelude::*;

fn main() {
    let (x, y) = (tensor![1.0, 2.0, 4.0], tensor![3.0, 1.0, 0.0]);
    let _ = x.cov(); // fix: let _ = (&x, &y).stack::<0>().cov();
}
