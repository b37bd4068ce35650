//! Linear algebra.

use shapebound::prelude::*;

use super::{Square, Vector, Volume};
use crate::inputs::Inputs;
use crate::version::Version;

pub fn gemver(inputs: &Inputs) -> Version {
    let [u1, v1, u2, v2, y, z]: [Vector; 6] = ["u1", "v1", "u2", "v2", "y", "z"].map(|name| inputs.tensor(name));
    let [alpha, beta] = ["alpha", "beta"].map(|name| inputs.scalar::<f64>(name));
    let changed: (Square, Vector, Vector) = (inputs.tensor("a"), inputs.tensor("x"), inputs.tensor("w"));
    Version::new(changed, move |(a, x, w)| {
        *a += fuse!(u1 = u1.at(ix![.., None]), v1, u2 = u2.at(ix![.., None]), v2 => u1 * v1 + u2 * v2);
        *x += y.matmul(&*a) * beta + &z;
        *w += a.matmul(&*x) * alpha;
    })
}

pub fn doitgen(inputs: &Inputs) -> Version {
    let c4: Square = inputs.tensor("c4");
    Version::new(inputs.tensor("a"), move |a: &mut Volume| *a = a.matmul(&c4))
}

pub fn lu(inputs: &Inputs) -> Version {
    Version::new(inputs.tensor("a"), move |a: &mut Square| {
        let [n, _] = a.dims();
        for i in 0..n {
            for j in 0..i {
                a[[i, j]] = (a[[i, j]] - a.at(ix![i, ..j]).dot(a.at(ix![..j, j]))) / a[[j, j]];
            }
            for j in i..n {
                a[[i, j]] -= a.at(ix![i, ..i]).dot(a.at(ix![..i, j]));
            }
        }
    })
}
