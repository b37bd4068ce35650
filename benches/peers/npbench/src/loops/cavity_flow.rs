//! Incompressible flow in a box whose lid slides.

use std::mem::swap;

use super::{cross, inner_row};
use crate::inputs::Inputs;
use crate::version::Version;

#[derive(Clone, Copy)]
struct Cavity {
    height: usize,
    width: usize,
    dt: f64,
    dx: f64,
    dy: f64,
    rho: f64,
    nu: f64,
}

impl Cavity {
    /// The right side of the pressure's Poisson equation.
    fn source(self, b: &mut [f64], u: &[f64], v: &[f64]) {
        let Self { height, width, dt, dx, dy, rho, .. } = self;
        let (per_x, per_y, per_t) = (0.5 / dx, 0.5 / dy, 1.0 / dt);
        for i in 1..height - 1 {
            let (u, v, out) = (cross(u, width, i), cross(v, width, i), inner_row(b, width, i));
            for j in 0..out.len() {
                let (ux, uy) = ((u[2][j] - u[1][j]) * per_x, (u[4][j] - u[3][j]) * per_y);
                let (vx, vy) = ((v[2][j] - v[1][j]) * per_x, (v[4][j] - v[3][j]) * per_y);
                out[j] = rho * ((ux + vy) * per_t - ux * ux - 2.0 * uy * vx - vy * vy);
            }
        }
    }

    fn relax(self, p: &mut [f64], old: &[f64], b: &[f64]) {
        let Self { height, width, dx, dy, .. } = self;
        let share = 0.5 / (dx * dx + dy * dy);
        let (along_x, along_y, of_source) = (dy * dy * share, dx * dx * share, dx * dx * dy * dy * share);
        for i in 1..height - 1 {
            let ([_, left, right, previous, next], [b, ..]) = (cross(old, width, i), cross(b, width, i));
            let out = inner_row(p, width, i);
            for j in 0..out.len() {
                out[j] = (right[j] + left[j]) * along_x + (next[j] + previous[j]) * along_y - of_source * b[j];
            }
            let row = &mut p[i * width..][..width];
            (row[0], row[width - 1]) = (row[1], row[width - 2]);
        }
        p.copy_within(width..2 * width, 0);
        p[(height - 1) * width..].fill(0.0);
    }

    fn advance(self, new_u: &mut [f64], new_v: &mut [f64], u: &[f64], v: &[f64], p: &[f64]) {
        let Self { height, width, dt, dx, dy, rho, nu } = self;
        let (carry_x, carry_y, spread_x, spread_y) = (dt / dx, dt / dy, nu * dt / (dx * dx), nu * dt / (dy * dy));
        let (push_x, push_y) = (carry_x / (2.0 * rho), carry_y / (2.0 * rho));
        for i in 1..height - 1 {
            let (u, v, p) = (cross(u, width, i), cross(v, width, i), cross(p, width, i));
            let (new_u, new_v) = (inner_row(new_u, width, i), inner_row(new_v, width, i));
            for j in 0..new_u.len() {
                let moved = |[centre, left, right, previous, next]: [&[f64]; 5]| {
                    let here = centre[j];
                    here - u[0][j] * carry_x * (here - left[j]) - v[0][j] * carry_y * (here - previous[j])
                        + spread_x * (right[j] - 2.0 * here + left[j])
                        + spread_y * (next[j] - 2.0 * here + previous[j])
                };
                new_u[j] = moved(u) - push_x * (p[2][j] - p[1][j]);
                new_v[j] = moved(v) - push_y * (p[4][j] - p[3][j]);
            }
        }
        for (field, lid) in [(new_u, 1.0), (new_v, 0.0)] {
            field.chunks_exact_mut(width).for_each(|row| (row[0], row[width - 1]) = (0.0, 0.0));
            field[..width].fill(0.0);
            field[(height - 1) * width..].fill(lid);
        }
    }
}

pub fn cavity_flow(inputs: &Inputs) -> Version {
    let [height, width] = inputs.dims("u");
    let [dt, dx, dy, rho, nu] = ["dt", "dx", "dy", "rho", "nu"].map(|name| inputs.scalar(name));
    let [steps, sweeps] = ["steps", "sweeps"].map(|name| inputs.scalar::<usize>(name));
    let cavity = Cavity { height, width, dt, dx, dy, rho, nu };
    Version::new((inputs.vec("u"), inputs.vec("v"), inputs.vec("p")), move |(u, v, p)| {
        let [mut b, mut old_u, mut old_v, mut old_p] = [(); 4].map(|()| vec![0.0; height * width]);
        for _ in 0..steps {
            cavity.source(&mut b, u, v);
            for _ in 0..sweeps {
                swap(p, &mut old_p);
                cavity.relax(p, &old_p, &b);
            }
            swap(u, &mut old_u);
            swap(v, &mut old_v);
            cavity.advance(u, v, &old_u, &old_v, p);
        }
    })
}
