//! The programs as plain loops over slices. Each inner loop indexes only slices of its own length, so it has no bounds
//! checks.

mod algebra;
mod cavity_flow;
mod nbody;
mod pointwise;
mod stencils;

use crate::version::Entry;

pub const PROGRAMS: &[Entry] = &[
    ("jacobi_2d", stencils::jacobi_2d),
    ("heat_3d", stencils::heat_3d),
    ("hdiff", stencils::hdiff),
    ("fdtd_2d", stencils::fdtd_2d),
    ("cavity_flow", cavity_flow::cavity_flow),
    ("arc_distance", pointwise::arc_distance),
    ("compute", pointwise::compute),
    ("nbody", nbody::nbody),
    ("gemver", algebra::gemver),
    ("doitgen", algebra::doitgen),
    ("softmax", pointwise::softmax),
    ("mandelbrot1", pointwise::mandelbrot1),
    ("azimint_hist", pointwise::azimint_hist),
    ("lu", algebra::lu),
];

/// The inner points of row `i` of a grid, and their neighbours: centre, left, right, previous row, next row.
#[inline(always)]
fn cross(grid: &[f64], width: usize, i: usize) -> [&[f64]; 5] {
    let (at, len) = (i * width + 1, width - 2);
    let from = |start: usize| &grid[start..][..len];
    [from(at), from(at - 1), from(at + 1), from(at - width), from(at + width)]
}

#[inline(always)]
fn inner_row(grid: &mut [f64], width: usize, i: usize) -> &mut [f64] {
    &mut grid[i * width + 1..][..width - 2]
}
