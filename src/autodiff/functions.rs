//! Functions of each element: a method for each row of `ops/table/unary.rs`, whose slope is in `kernel/slopes.rs`.

use super::{DynVar, Held, Var, record};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::{self, Each, RowMajor};
use crate::kernel::functions;
use crate::kernel::slopes::{Chained, Formula, Reads, Slope};
use crate::ops::apply;
use crate::shape::Shape;
use crate::tensor::{Source, Target};
use crate::{DynTensor, DynView, Float, Tensor};

/// `f` of each three elements, where the second and third operands broadcast to the first. Mark `f` as `inline(always)`.
pub(super) fn formula<T: Float>(
    [a, b, c]: [&DynView<'_, T>; 3],
    f: impl Fn(T, T, T) -> T + Sync,
) -> Result<DynTensor<T>> {
    let operands = ((&a.strided(), &b.strided()), &c.strided());
    DynTensor::build(elementwise::each("backward", (a.dims(), false), operands, Each(Formula(f))))
}

fn mapped<'t, T: Float, F: Slope<T>>(op: &'static str, f: F, x: DynVar<'t, T>) -> Result<DynVar<'t, T>> {
    let x = x.hold(op)?;
    let y = Held::from(apply::map::<T, F, DynTensor<T>>(op, f, x.view())?);
    let at = match F::READS {
        Reads::Nothing => None,
        Reads::Input => x.kept_if(x.is_tracked()),
        Reads::Result => y.kept_if(x.is_tracked()),
    };
    record(op, &[&x], y, at, move |at, dy, to| {
        let Some(at) = at else { return Ok(()) };
        let (mut elements, dims) = dy.into_parts();
        elementwise::update((&dims, false), (RowMajor(&mut elements, &dims), &at.strided()), &Chained(f));
        to.add(0, DynTensor::from_parts(elements, &dims))
    })
}

macro_rules! fixed_method {
    ($(#[$doc:meta])+ fn $name:ident($($argument:ident),*) -> T) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name(self $(, $argument: T)*) -> Self {
            Self::of(stringify!($name), Ok(self.into_dyn().$name($($argument),*)))
        }
    };
    ($(#[$doc:meta])+ fn $name:ident() -> bool) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name(self) -> Tensor<bool, S> {
            self.into_dyn().$name().try_into().expect("the same lengths")
        }
    };
}

macro_rules! dynamic_method {
    ($(#[$doc:meta])+ fn $name:ident($($argument:ident),*) -> T = $kernel:ident) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name(self $(, $argument: T)*) -> Self {
            mapped(stringify!($name), functions::$kernel { $($argument),* }, self).or_panic()
        }
    };
    ($(#[$doc:meta])+ fn $name:ident() -> bool = $kernel:ident) => {
        $(#[$doc])+
        #[track_caller]
        pub fn $name(self) -> DynTensor<bool> {
            self.hold(stringify!($name)).or_panic().view().$name()
        }
    };
}

macro_rules! unary_rows {
    ($(
        $(#[$doc:meta])+
        fn $name:ident $arguments:tt: $bound:tt -> $out:tt = $kernel:ident, $input:literal $call:literal $output:literal;
    )+) => {
        /// # Functions of each element
        ///
        /// At a kink the slope is PyTorch's. A test gives a plain mask.
        ///
        /// ```
        /// # use shapebound::{autodiff::Tape, prelude::*};
        /// let tape = Tape::new();
        /// let x = tape.var(tensor![-1.0, 0.0, 3.0]);
        /// assert_eq!(x.relu().sum_all().backward().of(x), tensor![0.0, 0.0, 1.0]);
        /// assert_eq!(x.is_sign_negative(), tensor![true, false, false]);
        /// ```
        impl<T: Float, S: Shape> Var<'_, T, S> {$(
            fixed_method!($(#[$doc])+ fn $name $arguments -> $out);
        )+}

        /// # Functions of each element
        impl<T: Float> DynVar<'_, T> {$(
            dynamic_method!($(#[$doc])+ fn $name $arguments -> $out = $kernel);
        )+}
    };
}
include!("../ops/table/unary.rs");
