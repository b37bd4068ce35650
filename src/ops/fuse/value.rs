//! The lazy result of `fuse!`, and storing it.

use core::fmt;
use core::marker::PhantomData;

use super::list::{Closure, ReadList};
use crate::Inline;
use crate::element::Element;
use crate::error::{OrPanic, Result, error};
use crate::exec::elementwise::{self as exec, Binary, Body, Each, Movable, Roles, Update, Zipped};
use crate::ops::apply::target_lengths;
use crate::ops::assign::{Assign, Assignable};
use crate::ops::zipped::updating;
use crate::shape::{FixedShape, Shape};
use crate::tensor::tiny::{FixedDims, TINY_LEN};
use crate::tensor::{SourceMut, Target};
#[cfg(feature = "alloc")]
use crate::{DynTensor, Tensor, layout::PerAxis, shape::AnyRank};

/// What [`fuse!`](crate::fuse!) gives: elements of type `T` and shape `S` that are yet to be computed.
///
/// Store it with [`to_tensor`](Self::to_tensor), reduce it, or pass it to `assign` or an assign operator. Each use runs
/// the body once for every element. Its other type parameters cannot be named.
///
/// ```
/// # use shapebound::prelude::*;
/// let (x, mut y) = (tensor![1.0, 2.0], tensor![10.0, 10.0]);
/// let squares = fuse!(x => x * x);
/// y -= &squares;
/// assert_eq!((y, squares.sum_all()), (tensor![9.0, 6.0], 5.0));
/// ```
#[must_use = "a fused expression does nothing until it is stored, reduced or assigned"]
pub struct Fused<T, S, L, K, F> {
    expression: Expression<T, L, F>,
    shape: S,
    residence: PhantomData<K>,
}

/// What [`fuse!`](crate::fuse!) gives when its first operand is dynamic. It has the methods of [`Fused`], and each returns
/// an error unless the operands broadcast together.
///
/// ```
/// # use shapebound::prelude::*;
/// let x = tensor![1, 2].into_dyn();
/// assert_eq!(fuse!(x, y = tensor![[10], [20]] => x + y).to_tensor()?.to_vec(), [11, 12, 21, 22]);
/// assert!(fuse!(x, y = tensor![1, 2, 3] => x + y).to_tensor().is_err());
/// # Ok::<(), shapebound::Error>(())
/// ```
#[cfg(feature = "alloc")]
#[must_use = "a fused expression does nothing until it is stored, reduced or assigned"]
pub struct DynFused<T, L, F>(Expression<T, L, F>);

/// Operands, and a body that gives a `T` of their elements.
pub struct Expression<T, L, F> {
    list: L,
    body: F,
    element: PhantomData<fn() -> T>,
}

/// A closure over the elements of a list.
pub trait BodyOf<L: ReadList, T>: Fn(<L::Roles as Roles>::Elements<'_>) -> T + Sync {}
impl<L: ReadList, T, F: Fn(<L::Roles as Roles>::Elements<'_>) -> T + Sync> BodyOf<L, T> for F {}

impl<T: Movable, L: ReadList, F: BodyOf<L, T>> Expression<T, L, F> {
    #[inline(always)]
    pub(super) fn operands(&self) -> impl Zipped<Roles = L::Roles> {
        self.list.lend()
    }

    #[inline(always)]
    pub(super) fn kernel(&self) -> Each<Closure<'_, L, F>> {
        Each(Closure::new(&self.body))
    }

    #[inline(always)]
    fn build<Out: Target<T>>(&self, op: &'static str, dims: &[usize]) -> Result<Out> {
        let is_tiny = const { Out::RANK.is_some() && Out::FIXED.count() <= TINY_LEN };
        Out::build(exec::each(op, (dims, is_tiny), self.operands(), self.kernel()))
    }

    /// Merges each result into the element of `target` at its position.
    #[inline(always)]
    fn merge_into<D: SourceMut<T>, M: Binary<T, Out = T>>(&self, target: &mut D, dims: &[usize], merge: M) {
        let is_tiny = const { D::RANK.is_some() && D::FIXED.count() <= TINY_LEN };
        exec::update((dims, is_tiny), (self.operands(), updating(target)), &Each(Merged(self.kernel().0, merge)));
    }

    /// It takes a pass of its own, so that a division that fails changes nothing.
    fn refuse_zero(&self, op: &'static str, dims: &[usize]) -> Result<()>
    where
        T: Element,
    {
        let found = core::sync::atomic::AtomicBool::new(false);
        exec::update((dims, false), self.operands(), &Each(FindZero(self.kernel().0, &found)));
        if found.into_inner() {
            return Err(error!(DivideByZero, op, "the fused integer divisor of shape {dims:?} has a zero"));
        }
        Ok(())
    }
}

struct Merged<B, M>(B, M);

impl<R: Roles, B: Body<R>, M: Binary<B::Out, Out = B::Out>> Body<(R, Update<B::Out>)> for Merged<B, M> {
    type Out = ();
    const REPEATING: [u32; 3] = B::REPEATING;
    const IS_CLOSURE: bool = true;

    #[inline(always)]
    fn call(&self, (elements, target): (R::Elements<'_>, &mut B::Out)) {
        *target = self.1.apply(*target, self.0.call(elements));
    }
}

struct FindZero<'a, B>(B, &'a core::sync::atomic::AtomicBool);

impl<R: Roles, B: Body<R, Out: Element>> Body<R> for FindZero<'_, B> {
    type Out = ();
    const IS_CLOSURE: bool = true;

    #[inline(always)]
    fn call(&self, elements: R::Elements<'_>) {
        if self.0.call(elements) == B::Out::default() {
            self.1.store(true, core::sync::atomic::Ordering::Relaxed);
        }
    }
}

#[derive(Clone, Copy)]
struct Replace;

impl<T: Movable> Binary<T> for Replace {
    type Out = T;

    #[inline(always)]
    fn apply(self, _: T, new: T) -> T {
        new
    }
}

impl<T, S: Shape, L, K, F> Fused<T, S, L, K, F> {
    #[inline(always)]
    pub(super) fn new(list: L, shape: S, body: F) -> Self {
        Self { expression: Expression { list, body, element: PhantomData }, shape, residence: PhantomData }
    }

    /// The shape to which the operands broadcast.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let _: shape![2, 3] = fuse!(a = tensor![[1], [2]], b = tensor![1, 2, 3] => a * b).shape();
    /// ```
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(fuse!(a = tensor![[1], [2]], b = tensor![1, 2, 3] => a * b).dims(), [2, 3]);
    /// ```
    #[inline(always)]
    pub fn dims(&self) -> S::Index {
        self.shape.dims()
    }
}

impl<T: Movable, S: Shape, L: ReadList, K, F: BodyOf<L, T>> Fused<T, S, L, K, F> {
    /// Computes the elements into a new tensor.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(fuse!(x = tensor![1, -2] => x > 0).to_tensor(), tensor![true, false]);
    /// ```
    #[cfg(feature = "alloc")]
    #[inline(always)]
    #[track_caller]
    pub fn to_tensor(&self) -> Tensor<T, S> {
        self.expression.build("to_tensor", self.dims().as_ref()).or_panic()
    }

    /// Computes the elements into an inline tensor.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(fuse!(x = inline![1, 2] => x * x).to_inline(), inline![1, 4]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn to_inline(&self) -> Inline<T, S>
    where
        S: FixedShape,
    {
        self.expression.build("to_inline", self.dims().as_ref()).or_panic()
    }
}

#[cfg(feature = "alloc")]
impl<T, L, F> DynFused<T, L, F> {
    pub(super) fn new(list: L, body: F) -> Self {
        Self(Expression { list, body, element: PhantomData })
    }
}

#[cfg(feature = "alloc")]
impl<T: Movable, L: ReadList, F: BodyOf<L, T>> DynFused<T, L, F> {
    /// Computes the elements into a new tensor.
    ///
    /// # Errors
    /// If the operands do not broadcast together, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(fuse!(x = tensor![1, -2].into_dyn() => x > 0).to_tensor()?.to_vec(), [true, false]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn to_tensor(&self) -> Result<DynTensor<T>> {
        self.0.build("to_tensor", self.lengths()?.as_ref())
    }
}

/// A fused expression of either kind.
pub trait Lazy {
    type Element: Movable;
    type List: ReadList;
    type Body: BodyOf<Self::List, Self::Element>;
    /// As `Source::LENS`.
    const LENS: &'static [Option<usize>];
    /// Whether the lengths are constants, and so small that an inlined loop beats a call.
    const TINY: bool = false;

    fn expression(&self) -> &Expression<Self::Element, Self::List, Self::Body>;
    fn lengths(&self) -> Result<impl AsRef<[usize]>>;
}

impl<T: Movable, S: Shape, L: ReadList, K, F: BodyOf<L, T>> Lazy for Fused<T, S, L, K, F> {
    type Element = T;
    type List = L;
    type Body = F;
    const LENS: &'static [Option<usize>] = S::LENS;
    const TINY: bool = FixedDims::of(S::LENS).count() <= TINY_LEN;

    #[inline(always)]
    fn expression(&self) -> &Expression<T, L, F> {
        &self.expression
    }
    #[inline(always)]
    fn lengths(&self) -> Result<impl AsRef<[usize]>> {
        Ok(self.dims())
    }
}

#[cfg(feature = "alloc")]
impl<T: Movable, L: ReadList, F: BodyOf<L, T>> Lazy for DynFused<T, L, F> {
    type Element = T;
    type List = L;
    type Body = F;
    const LENS: &'static [Option<usize>] = &[];

    fn expression(&self) -> &Expression<T, L, F> {
        &self.0
    }
    fn lengths(&self) -> Result<impl AsRef<[usize]>> {
        let mut dims: PerAxis<usize> = crate::layout::per_axis_with(super::list::rank(&self.0.list), |_| 1);
        super::list::broadcast("fuse", &self.0.list, &mut dims)?;
        Ok(dims)
    }
}

macro_rules! assignable {
    ($($(#[$cfg:meta])? [$($generics:tt)*] $lazy:ty: $shape:ty;)+) => {$(
        assignable!(@ $(#[$cfg])? [$($generics)*] $lazy => $lazy: $shape);
        assignable!(@ $(#[$cfg])? [$($generics)*] &$lazy => $lazy: $shape);

        $(#[$cfg])?
        impl<T: Movable, L: ReadList, F: BodyOf<L, T>, $($generics)*> fmt::Debug for $lazy {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let dims = self.lengths();
                f.debug_struct("Fused").field("dims", &dims.as_ref().ok().map(AsRef::as_ref)).finish_non_exhaustive()
            }
        }
    )+};
    (@ $(#[$cfg:meta])? [$($generics:tt)*] $operand:ty => $lazy:ty: $shape:ty) => {
        $(#[$cfg])?
        #[diagnostic::do_not_recommend]
        impl<T: Movable, L: ReadList, F: BodyOf<L, T>, $($generics)*> Assignable<T> for $operand {
            type Shape = $shape;
        }

        $(#[$cfg])?
        impl<T: Movable, L: ReadList, F: BodyOf<L, T>, $($generics)*> Assign<T> for $operand {
            #[inline(always)]
            fn assign_to<D: SourceMut<T>>(&self, target: &mut D) -> Result<()> {
                let dims = target_lengths("assign", target, (<$lazy>::LENS, self.lengths()?.as_ref()))?;
                self.expression().merge_into(target, &dims, Replace);
                Ok(())
            }

            #[inline(always)]
            fn update<D: SourceMut<T>, M: Binary<T, Out = T>>(&self, op: &'static str, f: M, target: &mut D) -> Result<()>
            where
                T: Element,
            {
                let own = self.lengths()?;
                let dims = target_lengths(op, target, (<$lazy>::LENS, own.as_ref()))?;
                if const { M::DIVIDES_INTEGERS } && !dims.contains(&0) {
                    self.expression().refuse_zero(op, own.as_ref())?;
                }
                self.expression().merge_into(target, &dims, f);
                Ok(())
            }
        }
    };
}
assignable! {
    [S: Shape, K] Fused<T, S, L, K, F>: S;
    #[cfg(feature = "alloc")] [] DynFused<T, L, F>: AnyRank;
}
