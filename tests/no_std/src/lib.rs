//! A static library with no `std` and no allocator. It would not link if shapebound needed either. The feature `alloc`
//! adds an allocator, and the heap kernels.

#![no_std]

#[cfg(feature = "alloc")]
mod heap;

use core::fmt::Write;

use shapebound::prelude::*;
use shapebound::{ErrorKind, Result};

unsafe extern "C" {
    safe fn abort() -> !;
    safe fn putchar(byte: i32) -> i32;
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        text.bytes().for_each(|byte| _ = putchar(byte.into()));
        Ok(())
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    let _ = writeln!(Console, "{info}");
    abort()
}

const POWERS: Inline<f64, shape![3]> = inline![0.0, 1.0, 2.0];

/// The parabola nearest to five points, by the normal equations.
fn fit(points: &[f64], coefficients: &mut [f64]) -> Result<()> {
    let points = View::<f64, shape![5, 2]>::from_slice(points)?;
    let (x, y) = (points.at(ix![.., 0]).to_inline(), points.at(ix![.., 1]).to_inline());
    let design = x.new_axis::<1>().pow(POWERS);
    let solution = design.t().matmul(design).solve(y.matmul(design))?;
    ViewMut::<f64, shape![3]>::from_slice(coefficients)?.assign(solution);
    let _ = writeln!(
        Console,
        "{solution:.3}, with a residual of {:.3}",
        fuse!(fitted = design.matmul(solution), y => fitted - y).norm_all()
    );
    Ok(())
}

/// Takes pairs of `x` and `y`. Returns 0, or 1 if they fix no parabola, or 2 for any other error.
#[unsafe(no_mangle)]
pub extern "C" fn fit_parabola(points: &[f64; 10], coefficients: &mut [f64; 3]) -> i32 {
    let Err(error) = fit(points, coefficients) else { return 0 };
    let _ = writeln!(Console, "{error}");
    if error.kind() == ErrorKind::Singular { 1 } else { 2 }
}
