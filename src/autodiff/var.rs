//! The variable whose shape is a type, and what both kinds of variable tell of themselves.

use core::fmt;

use super::graph::Role;
use super::operand::{Form, copied};
use super::{DynVar, Held, Tape};
use crate::error::{Error, OrPanic, Result};
use crate::shape::Shape;
use crate::tensor::shape_from;
use crate::{DynTensor, DynView, Float, Tensor, View};

/// A tensor on a [`Tape`], with elements of type `T` in the shape `S`. It is `Copy`, and has the methods of
/// [`TensorBase`](crate::TensorBase) with the same shape rules. It cannot outlive its tape, nor a tensor that it was
/// computed from.
///
/// Beside the failures of the tensor's method, each fails if its operands are on two tapes, or if one
/// [was freed](super#memory).
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// fn energy<'t, S: Shape>(x: Var<'t, f64, S>) -> Var<'t, f64, ()> {
///     (0.5 * x * x).sum_all()
/// }
/// let tape = Tape::new();
/// let x = tape.var(tensor![3.0, 4.0]);
/// assert_eq!(energy(x).backward().of(x), tensor![3.0, 4.0]);
/// ```
#[must_use = "an operation gives a new variable, and leaves its operands as they were"]
pub struct Var<'t, T, S> {
    erased: DynVar<'t, T>,
    shape: S,
}

impl<T, S: Copy> Clone for Var<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, S: Copy> Copy for Var<'_, T, S> {}

/// # The value and its shape
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![[1.0, 2.0]]);
/// assert_eq!((x.dims(), x.shape(), x.sum_all().item()), ([1, 2], (Fixed, Fixed), 3.0));
/// assert_eq!((x * 2.0).value(), tensor![[2.0, 4.0]]);
/// assert_eq!((x.detach() * x).sum_all().backward().of(x), x.to_tensor());
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// Fails unless the lengths fit the type.
    #[inline]
    pub(super) fn new(op: &'static str, erased: DynVar<'t, T>) -> Result<Self> {
        Ok(Self { erased, shape: shape_from(op, erased.dims())? })
    }

    /// As `new`, for a method that panics.
    #[inline]
    #[track_caller]
    pub(super) fn of(op: &'static str, result: Result<DynVar<'t, T>>) -> Self {
        Self::new(op, result.or_panic()).or_panic()
    }

    /// The elements. Nothing frees them after this call, until the tape is dropped.
    ///
    /// # Panics
    /// If they [were freed](super#memory) before it.
    #[track_caller]
    pub fn value(self) -> View<'t, T, S> {
        S::view("value", self.erased.value()).or_panic()
    }

    /// A copy of the elements, which may outlive the tape. It panics where [`value`](Self::value) does.
    #[track_caller]
    pub fn to_tensor(self) -> Tensor<T, S> {
        self.erased.hold("to_tensor").and_then(|held| copied("to_tensor", held.view())).or_panic()
    }

    /// The same value as a constant, through which no gradient passes.
    #[doc(alias = "stop_gradient")]
    #[track_caller]
    pub fn detach(self) -> Self {
        Self { erased: self.erased.detach(), ..self }
    }

    /// Whether it depends on no variable.
    pub fn is_constant(self) -> bool {
        self.erased.is_constant()
    }

    /// Its tape, on which a forward function puts its weights.
    pub fn tape(self) -> &'t Tape {
        self.erased.tape()
    }

    /// The shape as a value.
    pub fn shape(self) -> S {
        self.shape
    }

    /// The length of each axis.
    pub fn dims(self) -> S::Index {
        self.shape.dims()
    }

    /// The number of axes.
    pub fn rank(self) -> usize {
        S::RANK
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.erased.len()
    }

    /// Whether an axis has length 0.
    pub fn is_empty(self) -> bool {
        self.erased.is_empty()
    }

    /// The same variable, with its shape known only at run time. `try_from` goes back.
    pub fn into_dyn(self) -> DynVar<'t, T> {
        self.erased
    }
}

impl<T: Float> Var<'_, T, ()> {
    /// The one element of a variable of rank 0. It is never freed.
    pub fn item(self) -> T {
        self.value().item()
    }
}

/// # The value and its shape
///
/// ```
/// # use shapebound::{autodiff::*, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![[1.0, 2.0]].into_dyn());
/// assert_eq!((x.dims(), x.sum_all().item()?), (&[1, 2][..], 3.0));
/// assert_eq!(Var::<f32, shape![1, 2]>::try_from(x)?.value(), tensor![[1.0, 2.0]]);
/// # Ok::<(), shapebound::Error>(())
/// ```
impl<'t, T: Float> DynVar<'t, T> {
    /// As [`Var::value`].
    #[track_caller]
    pub fn value(self) -> DynView<'t, T> {
        self.pinned("value").or_panic()
    }

    /// As [`Var::to_tensor`].
    #[track_caller]
    pub fn to_tensor(self) -> DynTensor<T> {
        self.hold("to_tensor").and_then(|held| copied("to_tensor", held.view())).or_panic()
    }

    /// As [`DynBase::item`](crate::DynBase::item).
    pub fn item(self) -> Result<T> {
        self.hold("item")?.view().item()
    }

    /// As [`Var::detach`].
    #[track_caller]
    pub fn detach(self) -> Self {
        self.constant_of(self.hold("detach").or_panic())
    }

    pub(super) fn constant_of(self, value: Held<'t, T>) -> Self {
        self.tape().push(value, Role::Constant, Default::default())
    }

    /// Whether it depends on no variable.
    pub fn is_constant(self) -> bool {
        matches!(self.parts().1.role, Role::Constant)
    }

    /// Its tape, on which a forward function puts its weights.
    pub fn tape(self) -> &'t Tape {
        self.parts().0
    }

    /// The length of each axis.
    pub fn dims(self) -> &'t [usize] {
        self.parts().1.dims()
    }

    /// The number of axes.
    pub fn rank(self) -> usize {
        self.dims().len()
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.dims().iter().product()
    }

    /// Whether an axis has length 0.
    pub fn is_empty(self) -> bool {
        self.dims().contains(&0)
    }
}

impl<'t, T: Float, S: Shape> From<Var<'t, T, S>> for DynVar<'t, T> {
    fn from(var: Var<'t, T, S>) -> Self {
        var.erased
    }
}

impl<'t, T: Float, S: Shape> TryFrom<DynVar<'t, T>> for Var<'t, T, S> {
    type Error = Error;

    fn try_from(var: DynVar<'t, T>) -> Result<Self> {
        Self::new("try_from", var)
    }
}

macro_rules! printed {
    ($($trait:ident),+) => {$(
        /// Prints the value as a tensor does.
        impl<T: Float> fmt::$trait for DynVar<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match DynVar::hold(*self, "fmt") {
                    Ok(held) => fmt::$trait::fmt(held.view(), f),
                    Err(_) => write!(f, "a freed value of shape {:?}", self.dims()),
                }
            }
        }

        /// Prints the value as a tensor does.
        impl<T: Float, S> fmt::$trait for Var<'_, T, S> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$trait::fmt(&self.erased, f)
            }
        }
    )+};
}
printed!(Debug, Display);
