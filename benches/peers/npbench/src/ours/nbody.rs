//! Bodies under gravity, by leapfrog steps, with the energies after each.

use shapebound::{math, prelude::*};

use super::{Square, Vector, X};
use crate::inputs::Inputs;
use crate::version::Version;

type Points = Tensor<f64, shape![dyn X, 3]>;

/// A function of the squared distance between each pair of points.
fn of_distances(pos: &Points, f: impl Fn(f64) -> f64 + Sync) -> Square {
    let [x, y, z] = [0, 1, 2].map(|axis| pos.at(ix![.., axis]));
    fuse!(x, y, z, x0 = x.at(ix![.., None]), y0 = y.at(ix![.., None]), z0 = z.at(ix![.., None]) => {
        f((x - x0).powi(2) + (y - y0).powi(2) + (z - z0).powi(2))
    })
    .to_tensor()
}

fn accelerations(pos: &Points, mass: &Vector, g: f64, softening: f64) -> Points {
    let pull = of_distances(pos, |r2| {
        let r2 = r2 + softening * softening;
        g / (r2 * math::sqrt(r2))
    });
    let axes = pos.t().to_tensor();
    let (there, here) = (axes.at(ix![.., None]), axes.at(ix![.., .., None]));
    fuse!(there, here, pull, mass => (there - here) * pull * mass).sum::<-1>().t().to_tensor()
}

fn energies(pos: &Points, vel: &Points, mass: &Vector, g: f64) -> (f64, f64) {
    let mut nearness = of_distances(pos, |r2| 1.0 / math::sqrt(r2));
    nearness.diagonal_mut().assign(0.0);
    (0.5 * mass.matmul(vel.square()).sum_all(), -0.5 * g * nearness.matmul(mass).dot(mass))
}

pub fn nbody(inputs: &Inputs) -> Version {
    let (mass, steps): (Vector, usize) = (inputs.tensor("mass"), inputs.scalar("steps"));
    let [dt, g, softening] = ["dt", "g", "softening"].map(|name| inputs.scalar::<f64>(name));
    Version::new((inputs.tensor("pos"), inputs.tensor("vel")), move |(pos, vel): &mut (Points, Points)| {
        *vel -= mass.matmul(&*vel) / mass.sum_all();
        let mut acc = accelerations(pos, &mass, g, softening);
        let mut history = vec![energies(pos, vel, &mass, g)];
        for _ in 0..steps {
            *vel += fuse!(acc => acc * (dt / 2.0));
            *pos += fuse!(vel => vel * dt);
            acc = accelerations(pos, &mass, g, softening);
            *vel += fuse!(acc => acc * (dt / 2.0));
            history.push(energies(pos, vel, &mass, g));
        }
        history.into_iter().collect::<(Vec<_>, Vec<_>)>()
    })
}
