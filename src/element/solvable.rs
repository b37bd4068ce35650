//! Which kind of elimination suits a number.

use super::{CustomNumber, Inexact, Number};

/// An operation that has a form for each kind of number.
pub trait Solver<T> {
    type Out;

    fn of_inexact(self) -> Self::Out
    where
        T: Inexact;
    fn of_custom(self) -> Self::Out
    where
        T: CustomNumber;
    fn of_integer(self) -> Self::Out;
}

pub trait Division: Sized {
    /// Calls the form for this type. No other is compiled.
    #[inline(always)]
    fn run_solver<S: Solver<Self>>(solver: S) -> S::Out {
        solver.of_integer()
    }
}

/// What `solve` and `inverse` need: an [`Inexact`] number, or a [`CustomNumber`].
///
/// ```
/// # use shapebound::{Result, Solvable, prelude::*};
/// fn newton_step<T: Solvable>(slope: Inline<T, shape![2, 2]>, value: Inline<T, shape![2]>) -> Result<Inline<T, shape![2]>> {
///     slope.solve(-value)
/// }
/// assert_eq!(newton_step(inline![[2.0, 0.0], [0.0, 4.0]], inline![2.0, 2.0])?, inline![-1.0, -0.5]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` elements cannot hold fractions",
    label = "this needs floats, complex numbers or a `CustomNumber`",
    note = "convert with `cast::<f64>()`; `f32` would round integers beyond 2^24"
)]
pub trait Solvable: Number {}

#[diagnostic::do_not_recommend]
impl<T: CustomNumber> Solvable for T {}

impl<T: CustomNumber> Division for T {
    #[inline(always)]
    fn run_solver<S: Solver<Self>>(solver: S) -> S::Out {
        solver.of_custom()
    }
}

macro_rules! integers {
    ($($type:ty),+) => {$(impl Division for $type {})+};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64, usize);

macro_rules! inexact {
    ($(<$part:ident>)? for $type:ty) => {
        impl$(<$part: super::Component>)? Division for $type {
            #[inline(always)]
            fn run_solver<S: Solver<Self>>(solver: S) -> S::Out {
                solver.of_inexact()
            }
        }
    };
}
inexact!(for f32);
inexact!(for f64);
#[cfg(feature = "half")]
inexact!(for half::f16);
#[cfg(feature = "half")]
inexact!(for half::bf16);
#[cfg(feature = "complex")]
inexact!(<F> for num_complex::Complex<F>);
