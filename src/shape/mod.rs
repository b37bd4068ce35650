//! Shapes as types, and the rules by which the compiler checks an operation and infers its result.
//!
//! A shape is a tuple of zero to six dimensions, spelt with [`shape!`](crate::shape!). Most code needs only [`Dim`],
//! [`Shape`] and [`Axis`] as bounds. The other traits here are the rules of single operations: they appear in those
//! operations' signatures, and are sealed.

mod along;
mod any_rank;
mod arrange;
pub(crate) mod at_build;
mod attention;
mod axes;
mod axis;
mod block;
mod boundaries;
mod broadcast;
mod contract;
mod cut;
mod dim;
#[cfg(feature = "fft")]
pub(crate) mod fourier;
mod index;
mod join;
pub(crate) mod layers;
#[cfg(feature = "autodiff")]
mod loss;
mod matrices;
mod number;
pub(crate) mod padding;
#[doc(hidden)]
pub mod pattern;
mod product;
#[cfg(feature = "alloc")]
pub(crate) mod project;
pub(crate) mod require;
mod reshape;
pub mod subscript;
mod text;
mod tuple;
pub(crate) mod unfold;
mod window;

pub use along::{AxisWeight, Gather};
pub use any_rank::AnyRank;
pub use arrange::{Diff, Interleave, Mesh, MoveAxis};
pub use attention::Attend;
pub use axes::{At, Axes, Permute, Transpose};
pub use axis::{Axis, NewAxis};
pub use block::Block;
pub use boundaries::Boundaries;
pub use broadcast::{Broadcast, BroadcastInto, Broadcasted, Mask, SameShape};
pub use contract::{Observations, TensorDot, VecDot};
pub use cut::{Chunk, Narrow, Split, SplitAs};
pub use dim::{Dim, Dyn, Fixed, Unit};
#[cfg(feature = "fft")]
pub use fourier::{Bins, Fftn, Irfft, Irfftn, Rfft, Rfftn, RfftnAs};
pub use index::{Append, DynDim, Ids, IndexList};
pub use join::{Cat, CatAll, CatAllAs, Pad, Repeat, RepeatAs, Stack};
pub use layers::{Interpolate, PerChannel, Rotate};
#[cfg(feature = "autodiff")]
pub use loss::{Logits, Prediction};
pub use matrices::{LeastSquares, Matrices, Squares, Thin, ThinAs};
pub use padding::{PadAxes, PadAxesAs};
pub use pattern::{Per, Product, Quotient, Times};
pub use product::{Cross, Dot, Linear, MatMul, Outer, Solve, Square};
#[cfg(feature = "alloc")]
pub use project::{Project, WholeBlocks};
pub use reshape::{Fit, Flatten, Reshape, Resize, Squeeze};
#[doc(no_inline)]
pub use subscript::{Less, LessBy, Sliced};
pub use tuple::{FixedShape, Shape};
pub use unfold::{Unfold, UnfoldAs};
pub use window::{AdaptivePool2d, Pool2d, Pool2dAs};
pub use window::{Biased, Conv1d, Conv1dAs, Conv2d, Conv2dAs, Conv2dPerAxis, ConvTranspose, ConvTransposeAs};

// The compiler prints a type's whole path if its name is also another's (`Cow::Borrowed`, nalgebra's `Dyn`), or if the
// program takes it from a glob such as the prelude. It then falls back on these second names, which keep errors short.
#[doc(hidden)]
pub use {
    crate::kinds::Borrowed as Borrowed_,
    dim::{Dyn as Dyn_, Fixed as Fixed_, Unit as Unit_},
};

#[cfg(feature = "alloc")]
pub(crate) use dim::DimParts;
pub(crate) use {
    attention::heads_divide,
    cut::{MakePiece, Pieces},
    join::ShapeList,
    require::{Claim, Never},
    text::ConstText,
    tuple::ShapeParts,
};

/// Spells a shape type.
///
/// | entry | dimension |
/// |---|---|
/// | `784`, `N`, `2 * WIDTH` | [`Fixed`] |
/// | `dyn Batch` | [`Dyn<Batch>`](Dyn) |
/// | `Unit` | [`Unit`] |
/// | `type D` | the dimension type `D` |
/// | `_` | left to inference |
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{Dyn, Fixed, Unit};
/// struct Batch;
/// let _: shape![dyn Batch, 28 * 28, Unit] = (Dyn::new(64), Fixed::<784>, Unit);
/// ```
#[macro_export]
macro_rules! shape {
    ($($entries:tt)*) => { $crate::__shape![[] $($entries)*] };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __shape {
    ([$($done:ty,)*]) => { ($($done,)*) };
    ([$($done:ty,)*] dyn $name:ty $(, $($rest:tt)*)?) => {
        $crate::__shape![[$($done,)* $crate::shape::Dyn<$name>,] $($($rest)*)?]
    };
    ([$($done:ty,)*] type $dim:ty $(, $($rest:tt)*)?) => {
        $crate::__shape![[$($done,)* $dim,] $($($rest)*)?]
    };
    ([$($done:ty,)*] Unit $(, $($rest:tt)*)?) => {
        $crate::__shape![[$($done,)* $crate::shape::Unit,] $($($rest)*)?]
    };
    ([$($done:ty,)*] _ $(, $($rest:tt)*)?) => {
        $crate::__shape![[$($done,)* _,] $($($rest)*)?]
    };
    ([$($done:ty,)*] $len:expr $(, $($rest:tt)*)?) => {
        $crate::__shape![[$($done,)* $crate::shape::Fixed<{ $len }>,] $($($rest)*)?]
    };
}
