//! Fusion: one pass of a user's expression over any number of operands.

mod chain;
mod input;
mod list;
pub(super) mod reduce;
mod value;

pub use chain::Start;
pub use input::{ByReference, ByValue};
#[cfg(feature = "alloc")]
pub use value::DynFused;
pub use value::Fused;
pub(super) use {list::ReadList, value::BodyOf};

/// An expression of the elements of up to 16 operands, as a lazy [`Fused`] that runs in one pass and stores nothing between.
///
/// An operand is a variable, which is borrowed, or `name = expression`. It is a tensor of any kind and element type, or a
/// scalar, and all broadcast together. In the body each name is one element, and any other variable is captured.
///
/// The body runs on vectors and threads, in no set order. Its arithmetic is Rust's own, so integers do not wrap as they
/// do in operators. Use the functions of [`math`](crate::math), since those of `std` do not vectorise.
///
/// If the first operand is dynamic, the result is a `DynFused`, and the others may be fixed or dynamic.
///
/// # Panics
/// If two lengths of one `Dyn` name differ.
///
/// ```
/// # use shapebound::prelude::*;
/// let (mass, speed) = (tensor![2.0, 4.0], tensor![[1.0, 3.0], [2.0, 0.0]]);
/// let energy = fuse!(mass, v = speed.t() => 0.5 * mass * v * v);
/// assert_eq!(energy.to_tensor(), tensor![[1.0, 8.0], [9.0, 0.0]]);
/// assert_eq!(energy.sum::<1>(), tensor![9.0, 9.0]);
/// ```
#[macro_export]
macro_rules! fuse {
    ($($tokens:tt)*) => { $crate::__fuse!(fuse [$crate::__private::Start] [] [] $($tokens)*) };
}

/// As [`fuse!`], but it runs at once, and changes the operands that are marked `mut`, whose elements are `&mut T`.
///
/// Those must have one shape, to which the others broadcast. If the first operand is dynamic, this returns a `Result`,
/// and changes nothing when shapes do not fit.
///
/// # Panics
/// If two lengths of one `Dyn` name differ. If the body panics, each element has its old value or its new one.
///
/// ```
/// # use shapebound::prelude::*;
/// let (mut z, mut steps, c) = (tensor![1.0, 5.0], tensor![0u8, 0], tensor![0.5, 0.5]);
/// fuse_mut!(mut z, mut steps, c => if *z < 4.0 { *z = *z * *z + c; *steps += 1 });
/// assert_eq!((z, steps), (tensor![1.5, 5.0], tensor![1, 0]));
/// ```
#[macro_export]
macro_rules! fuse_mut {
    ($($tokens:tt)*) => { $crate::__fuse!(unchanged [$crate::__private::Start] [] [] $($tokens)*) };
}

/// Adds the operands to a chain one at a time, and keeps their names as a pattern and as a count.
///
/// Each is passed as the user's own token, which only a `tt` stays, so that an error points at it. `match` keeps
/// temporaries alive to the end of the user's statement.
#[doc(hidden)]
#[macro_export]
macro_rules! __fuse {
    ($mode:ident $chain:tt $names:tt [$a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $i:tt $j:tt $k:tt $l:tt $m:tt $n:tt $o:tt $p:tt $q:tt] $($rest:tt)*) => {
        ::core::compile_error!("at most 16 operands can be fused: compute a part first, or capture the scalars")
    };
    (fuse [$chain:expr] [$names:pat] $count:tt => $body:expr $(,)?) => {
        $chain.fuse(#[inline(always)] |$names| $body)
    };
    (changed [$chain:expr] [$names:pat] $count:tt => $body:expr $(,)?) => {
        $chain.run(#[inline(always)] |$names| $body)
    };
    (unchanged $chain:tt $names:tt $count:tt => $body:expr $(,)?) => {
        ::core::compile_error!("`fuse_mut!` changes no operand: mark one `mut`, or use `fuse!`")
    };
    (fuse $chain:tt $names:tt $count:tt mut $name:tt $($rest:tt)*) => {
        ::core::compile_error!(::core::concat!("`fuse!` only reads: use `fuse_mut!` to change `", ::core::stringify!($name), "`"))
    };
    ($mode:ident $chain:tt $names:tt $count:tt mut $name:tt, $($rest:tt)*) => {
        $crate::__fuse!($mode $chain $names $count mut $name = $name, $($rest)*)
    };
    ($mode:ident [$chain:expr] [$($names:tt)?] [$($count:tt)*] mut $name:tt = $value:expr, $($rest:tt)*) => {
        $crate::__fuse!(
            changed [match ($chain, $value.__changed()) { (chain, $name) => chain.and_mut($name) }]
            [($($names,)? $name)] [$($count)* 1] $($rest)*
        )
    };
    ($mode:ident [$chain:expr] [$($names:tt)?] [$($count:tt)*] $name:tt, $($rest:tt)*) => {
        $crate::__fuse!(
            $mode [match ($chain, &$name) { (chain, $name) => chain.and::<$crate::__private::ByReference, _, _>($name) }]
            [($($names,)? $name)] [$($count)* 1] $($rest)*
        )
    };
    ($mode:ident [$chain:expr] [$($names:tt)?] [$($count:tt)*] $name:tt = $value:expr, $($rest:tt)*) => {
        $crate::__fuse!(
            $mode [$chain.and::<$crate::__private::ByValue, _, _>($value)]
            [($($names,)? $name)] [$($count)* 1] $($rest)*
        )
    };
    // The last operand gets its comma.
    ($mode:ident $chain:tt $names:tt $count:tt mut $name:tt $(= $value:expr)? => $($body:tt)*) => {
        $crate::__fuse!($mode $chain $names $count mut $name $(= $value)?, => $($body)*)
    };
    ($mode:ident $chain:tt $names:tt $count:tt $name:tt $(= $value:expr)? => $($body:tt)*) => {
        $crate::__fuse!($mode $chain $names $count $name $(= $value)?, => $($body)*)
    };
    ($($rest:tt)*) => {
        ::core::compile_error!("expected operands, each a variable or `name = expression`, and then `=>` and one expression")
    };
}
