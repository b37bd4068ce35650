//! A real [`Scalar`] on the right of a tensor of complex numbers.
//!
//! A bare float cannot be one: the compiler could then no longer infer the elements of `zeros() + 1.0`.

use core::ops;

use num_complex::Complex;

use super::apply;
use super::assign::{Assign, Assignable};
use crate::element::{Element, Float, Number};
use crate::error::{OrPanic, Result};
use crate::exec::elementwise::Binary;
use crate::kernel::functions;
use crate::kinds::{Owned, Storage};
use crate::shape::Shape;
use crate::tensor::SourceMut;
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage};
use crate::{Scalar, TensorBase};

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        operators!(@ $trait $method [S: Shape, K: Storage<Complex<F>, S>] TensorBase<Complex<F>, S, K> => Owned<Complex<F>, S, K>);
        operators!(@ $trait $method [S: Shape, K: Storage<Complex<F>, S>] &TensorBase<Complex<F>, S, K> => Owned<Complex<F>, S, K>);
        #[cfg(feature = "alloc")]
        operators!(@ $trait $method [K: DynStorage<Complex<F>>] DynBase<Complex<F>, K> => DynTensor<Complex<F>>);
        #[cfg(feature = "alloc")]
        operators!(@ $trait $method [K: DynStorage<Complex<F>>] &DynBase<Complex<F>, K> => DynTensor<Complex<F>>);
    )+};
    (@ $trait:ident $method:ident [$($generics:tt)*] $tensor:ty => $out:ty) => {
        #[doc(hidden)]
        impl<F: Float, $($generics)*> ops::$trait<Scalar<F>> for $tensor
        where
            Complex<F>: Number,
        {
            type Output = $out;

            #[inline(always)]
            #[track_caller]
            fn $method(self, rhs: Scalar<F>) -> $out {
                apply::zip_reusing(stringify!($method), functions::$trait, self, Complex::from(rhs.0)).or_panic()
            }
        }
    };
}
operators!(Add add, Sub sub, Mul mul, Div div);

#[diagnostic::do_not_recommend]
impl<F: Float> Assignable<Complex<F>> for Scalar<F>
where
    Complex<F>: Element,
{
    type Shape = ();
}

impl<F: Float> Assign<Complex<F>> for Scalar<F>
where
    Complex<F>: Element,
{
    #[inline(always)]
    fn assign_to<D: SourceMut<Complex<F>>>(&self, target: &mut D) -> Result<()> {
        Complex::from(self.0).assign_to(target)
    }

    #[inline(always)]
    fn update<D, G>(&self, op: &'static str, f: G, target: &mut D) -> Result<()>
    where
        D: SourceMut<Complex<F>>,
        G: Binary<Complex<F>, Out = Complex<F>>,
    {
        apply::update(op, f, target, &Complex::from(self.0))
    }
}
