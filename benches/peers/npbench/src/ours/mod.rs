//! The programs on shapebound, as the manual teaches: subscripts, fused expressions, and lengths known only at run time.

mod algebra;
mod cavity_flow;
mod nbody;
mod pointwise;
mod stencils;

use shapebound::prelude::*;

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

struct X;
struct Y;
struct Z;

type Vector = Tensor<f64, shape![dyn X]>;
type Square = Tensor<f64, shape![dyn X, dyn X]>;
type Grid = Tensor<f64, shape![dyn Y, dyn X]>;
type Volume = Tensor<f64, shape![dyn Z, dyn Y, dyn X]>;
