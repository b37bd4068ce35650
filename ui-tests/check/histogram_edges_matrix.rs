use shapebound::prelude::*;

struct Bins;

fn main() {
    let (a, edges) = (tensor![1, 5], tensor![[0, 2, 10]]);
    let _ = a.histogram_by::<Bins>(&edges); // fix: let _ = a.histogram_by::<Bins>(edges.at(ix![0]));
}
