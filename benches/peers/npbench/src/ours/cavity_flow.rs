//! Incompressible flow in a box whose lid slides.

use std::mem::swap;

use shapebound::Less;
use shapebound::prelude::*;

use super::{Grid, X, Y};
use crate::inputs::Inputs;
use crate::version::Version;

/// The inner points and their neighbours: centre, left, right, previous row, next row.
fn cross(grid: &Grid) -> [View<'_, f64, shape![dyn Less<Less<Y>>, dyn Less<Less<X>>]>; 5] {
    let [centre, left, right] = [grid.at(ix![1..-1, 1..-1]), grid.at(ix![1..-1, ..-2]), grid.at(ix![1..-1, 2..])];
    [centre, left, right, grid.at(ix![..-2, 1..-1]), grid.at(ix![2.., 1..-1])]
}

pub fn cavity_flow(inputs: &Inputs) -> Version {
    let [dt, dx, dy, rho, nu] = ["dt", "dx", "dy", "rho", "nu"].map(|name| inputs.scalar::<f64>(name));
    let [steps, sweeps] = ["steps", "sweeps"].map(|name| inputs.scalar::<usize>(name));
    let fields: (Grid, Grid, Grid) = (inputs.tensor("u"), inputs.tensor("v"), inputs.tensor("p"));
    Version::new(fields, move |(u, v, p)| {
        let (per_x, per_y, share) = (0.5 / dx, 0.5 / dy, 0.5 / (dx * dx + dy * dy));
        let [mut old_u, mut old_v, mut old_p] = [u.clone(), v.clone(), p.clone()];
        for _ in 0..steps {
            swap(u, &mut old_u);
            swap(v, &mut old_v);
            let ([uc, ul, ur, up, un], [vc, vl, vr, vp, vn]) = (cross(&old_u), cross(&old_v));
            let b = fuse!(ul, ur, up, un, vl, vr, vp, vn => {
                let (ux, uy, vx, vy) = ((ur - ul) * per_x, (un - up) * per_y, (vr - vl) * per_x, (vn - vp) * per_y);
                rho * ((ux + vy) * (1.0 / dt) - ux * ux - 2.0 * uy * vx - vy * vy)
            })
            .to_tensor();

            for _ in 0..sweeps {
                swap(p, &mut old_p);
                let [_, left, right, previous, next] = cross(&old_p);
                p.at_mut(ix![1..-1, 1..-1]).assign(fuse!(left, right, previous, next, b => {
                    (right + left) * (dy * dy * share) + (next + previous) * (dx * dx * share) - dx * dx * dy * dy * share * b
                }));
                p.copy_within(ix![.., 1], ix![.., 0]);
                p.copy_within(ix![.., -2], ix![.., -1]);
                p.copy_within(ix![1], ix![0]);
                p.at_mut(ix![-1]).assign(0.0);
            }

            let [_, pl, pr, pp, pn] = cross(p);
            let components = [(&mut *u, &old_u, [pl, pr], per_x, 1.0), (&mut *v, &old_v, [pp, pn], per_y, 0.0)];
            for (new, old, [low, high], per, lid) in components {
                let [here, left, right, previous, next] = cross(old);
                new.at_mut(ix![1..-1, 1..-1]).assign(fuse!(here, left, right, previous, next, uc, vc, low, high => {
                    here - uc * (dt / dx) * (here - left) - vc * (dt / dy) * (here - previous)
                        + nu * dt / (dx * dx) * (right - 2.0 * here + left)
                        + nu * dt / (dy * dy) * (next - 2.0 * here + previous)
                        - dt / rho * per * (high - low)
                }));
                new.at_mut(ix![0]).assign(0.0);
                new.at_mut(ix![.., 0]).assign(0.0);
                new.at_mut(ix![.., -1]).assign(0.0);
                new.at_mut(ix![-1]).assign(lid);
            }
        }
    })
}
