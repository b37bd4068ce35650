//! The operators, with a variable on either side, and the `try_` method of each.

use core::ops;

use super::functions::formula;
use super::operand::{Form, hold_pair};
use super::pairs::paired;
use super::{DynVar, Held, Var, VarOperand, record};
use crate::error::{OrPanic, Result};
use crate::kernel::functions;
use crate::kinds::{DynStorage, Storage};
use crate::ops::apply;
use crate::shape::{AnyRank, Broadcast, BroadcastInto, Broadcasted, Shape};
use crate::{DynBase, DynTensor, Float, Scalar, TensorBase};

fn add<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    record("add", &[&a, &b], a.view().try_add(b.view())?, (), |_, dy, to| {
        // The buffer goes to an input that can use it as it is.
        let heir = usize::from(!to.wants(0) || (to.wants(1) && to.dims(0) != dy.dims()));
        to.add_view(1 - heir, &dy.view())?;
        to.add(heir, dy)
    })
}

fn sub<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    record("sub", &[&a, &b], a.view().try_sub(b.view())?, (), |_, dy, to| {
        if !to.wants(1) {
            return to.add(0, dy);
        }
        to.add_view(0, &dy.view())?;
        to.add(1, -dy)
    })
}

fn mul<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let factors = [b.kept_if(a.is_tracked()), a.kept_if(b.is_tracked())];
    record("mul", &[&a, &b], a.view().try_mul(b.view())?, factors, |factors, dy, to| match factors {
        [Some(b), Some(a)] => {
            to.add(1, dy.try_mul(a.view())?)?;
            to.add(0, dy * b.view())
        }
        [Some(b), None] => to.add(0, dy * b.view()),
        [None, a] => to.add(1, dy * a.as_ref().expect("one side is tracked").view()),
    })
}

fn div<'t, T: Float>([a, b]: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    let kept = (a.kept_if(b.is_tracked()), b.clone());
    record("div", &[&a, &b], a.view().try_div(b.view())?, kept, |(a, b), dy, to| {
        if let Some(a) = a {
            let db = formula(
                [&dy.view(), a.view(), b.view()],
                #[inline(always)]
                |dy, a, b| -dy * (a / b / b),
            );
            to.add(1, db?)?;
        }
        if to.wants(0) { to.add(0, dy / b.view()) } else { Ok(()) }
    })
}

fn rem<'t, T: Float>(operands: [Held<'t, T>; 2]) -> Result<DynVar<'t, T>> {
    paired("rem", functions::Rem, operands)
}

fn neg<T: Float>(x: DynVar<'_, T>) -> Result<DynVar<'_, T>> {
    let x = x.hold("neg")?;
    let y: DynTensor<T> = apply::map("neg", functions::Neg, x.view())?;
    record("neg", &[&x], y, (), |_, dy, to| to.add(0, -dy))
}

/// Implements one operator for one pair of operand types. `$left` picks the operand out of `self`.
macro_rules! operator {
    ($trait:ident $method:ident, $(#[$attribute:meta])* [$($generics:tt)*] $lhs:ty, $rhs:ty => $element:ty, $shape:ty
        $(, .$left:tt)? $(, where $($bound:tt)+)?) => {
        $(#[$attribute])*
        impl<'t, $($generics)*> ops::$trait<$rhs> for $lhs $(where $($bound)+)? {
            type Output = <$shape as Form>::Var<'t, $element>;

            #[track_caller]
            fn $method(self, rhs: $rhs) -> Self::Output {
                let op = stringify!($method);
                <$shape>::var(op, hold_pair(op, self$(.$left)?, rhs).and_then($method).or_panic()).or_panic()
            }
        }
    };
}

/// Each kind of constant on the left of one form of variable.
macro_rules! constants_on_the_left {
    ($trait:ident $method:ident $($reference:tt)?) => {
        constants_on_the_left!(@scalar $trait $method [$($reference)?] [] f32, f32);
        constants_on_the_left!(@scalar $trait $method [$($reference)?] [] f64, f64);
        constants_on_the_left!(@scalar $trait $method [$($reference)?] [T: Float,] Scalar<T>, T, .0);
        constants_on_the_left!(@tensor $trait $method [$($reference)?] []);
        constants_on_the_left!(@tensor $trait $method [$($reference)?] ['a,] &'a);
    };
    (@scalar $trait:ident $method:ident [$($reference:tt)?] [$($generic:tt)*] $scalar:ty, $element:ty $(, .$left:tt)?) => {
        operator!($trait $method, #[doc(hidden)] #[diagnostic::do_not_recommend] [$($generic)* S: Shape]
            $scalar, $($reference)? Var<'t, $element, S> => $element, S $(, .$left)?);
        operator!($trait $method, #[doc(hidden)] #[diagnostic::do_not_recommend] [$($generic)*]
            $scalar, $($reference)? DynVar<'t, $element> => $element, AnyRank $(, .$left)?);
    };
    (@tensor $trait:ident $method:ident [$($reference:tt)?] [$($lifetime:tt)*] $($lent:tt)*) => {
        operator!($trait $method, #[doc(hidden)] #[diagnostic::do_not_recommend] [$($lifetime)* T: Float, S: Shape + Broadcast<R>, K: Storage<T, S>, R: Shape]
            $($lent)* TensorBase<T, S, K>, $($reference)? Var<'t, T, R> => T, Broadcasted<S, R>, where Self: VarOperand<'t, T>);
        operator!($trait $method, #[doc(hidden)] #[diagnostic::do_not_recommend] [$($lifetime)* T: Float, K: DynStorage<T>]
            $($lent)* DynBase<T, K>, $($reference)? DynVar<'t, T> => T, AnyRank, where Self: VarOperand<'t, T>);
    };
}

macro_rules! try_method {
    ($(#[$doc:meta])+ fn $try:ident = $method:ident, [rhs: [$($operand:tt)+], where $($rule:tt)+]) => {
        $(#[$doc])+
        pub fn $try<R: $($operand)+>(self, rhs: R) -> Result<Var<'t, T, Broadcasted<S, R::Shape>>>
        where
            $($rule)+,
        {
            Var::new(stringify!($method), $method(hold_pair(stringify!($method), self, rhs)?)?)
        }
    };
}

macro_rules! operators {
    ($bounds:tt $($symbol:literal: $trait:ident $method:ident $try:ident, $assign_trait:ident $assign:ident;)+) => {
        $(
            operator!($trait $method, [T: Float, S: Shape + Broadcast<R::Shape>, R: VarOperand<'t, T>]
                Var<'t, T, S>, R => T, Broadcasted<S, R::Shape>);
            operator!($trait $method, [T: Float, S: Shape + Broadcast<R::Shape>, R: VarOperand<'t, T>]
                &Var<'t, T, S>, R => T, Broadcasted<S, R::Shape>);
            operator!($trait $method, [T: Float, R: VarOperand<'t, T>] DynVar<'t, T>, R => T, AnyRank);
            operator!($trait $method, [T: Float, R: VarOperand<'t, T>] &DynVar<'t, T>, R => T, AnyRank);
            constants_on_the_left!($trait $method);
            constants_on_the_left!($trait $method &);

            /// Makes the name stand for the result. The old value is not changed.
            impl<'t, T: Float, S: Shape, R: VarOperand<'t, T, Shape: BroadcastInto<S>>> ops::$assign_trait<R> for Var<'t, T, S> {
                #[track_caller]
                fn $assign(&mut self, rhs: R) {
                    *self = Var::of(stringify!($assign), hold_pair(stringify!($assign), *self, rhs).and_then($method));
                }
            }

            /// Makes the name stand for the result. The old value is not changed.
            impl<'t, T: Float, R: VarOperand<'t, T>> ops::$assign_trait<R> for DynVar<'t, T> {
                #[track_caller]
                fn $assign(&mut self, rhs: R) {
                    let [a, b] = hold_pair(stringify!($assign), *self, rhs).or_panic();
                    crate::layout::rules::broadcast_into(stringify!($assign), b.dims(), a.dims()).or_panic();
                    *self = $method([a, b]).or_panic();
                }
            }
        )+

        /// # Operators that return their error
        ///
        /// Each operator broadcasts, and takes a variable, a tensor or a scalar on its other side.
        ///
        /// ```
        /// # use shapebound::{autodiff::Tape, prelude::*};
        /// let tape = Tape::new();
        /// let x = tape.var(tensor![1.0f32, 2.0]);
        /// let y = (1.0 - x).try_mul(tensor![[1.0], [2.0]])?;
        /// assert_eq!(y.sum_all().backward().of(x), tensor![-3.0, -3.0]);
        /// # Ok::<(), shapebound::Error>(())
        /// ```
        impl<'t, T: Float, S: Shape> Var<'t, T, S> {$(
            try_method! {
                #[doc = concat!("`self ", $symbol, " rhs`, with an error where that panics.")]
                fn $try = $method, $bounds
            }
        )+}

        /// # Operators that return their error
        impl<'t, T: Float> DynVar<'t, T> {$(
            #[doc = concat!("`self ", $symbol, " rhs`, with an error where that panics.")]
            pub fn $try(self, rhs: impl VarOperand<'t, T>) -> Result<Self> {
                $method(hold_pair(stringify!($method), self, rhs)?)
            }
        )+}
    };
}

// The bounds stand here to keep errors short, as `ops/table/README.md` explains.
operators! {
    [rhs: [VarOperand<'t, T>], where S: Broadcast<R::Shape>]

    "+": Add add try_add, AddAssign add_assign;
    "-": Sub sub try_sub, SubAssign sub_assign;
    "*": Mul mul try_mul, MulAssign mul_assign;
    "/": Div div try_div, DivAssign div_assign;
    "%": Rem rem try_rem, RemAssign rem_assign;
}

macro_rules! negations {
    ($([$($generics:tt)*] $operand:ty, $shape:ty, |$own:ident| $erased:expr;)+) => {$(
        impl<'t, T: Float, $($generics)*> ops::Neg for $operand {
            type Output = <$shape as Form>::Var<'t, T>;

            #[track_caller]
            fn neg(self) -> Self::Output {
                let $own = self;
                <$shape>::var("neg", neg($erased).or_panic()).or_panic()
            }
        }
    )+};
}
negations! {
    [S: Shape] Var<'t, T, S>, S, |x| x.into_dyn();
    [S: Shape] &Var<'t, T, S>, S, |x| x.into_dyn();
    [] DynVar<'t, T>, AnyRank, |x| x;
    [] &DynVar<'t, T>, AnyRank, |x| *x;
}
