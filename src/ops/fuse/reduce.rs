//! Reductions of a fused expression. Their methods come from the table in `ops/reduce.rs`.

use super::value::Lazy;
use crate::element::Element;
use crate::error::Result;
use crate::exec::reduce::{self as exec, Reducer, Terms};
#[cfg(feature = "alloc")]
use crate::layout::rules;
use crate::storage::Strided;
use crate::tensor::Target;
use crate::tensor::tiny::TINY_LEN;

#[inline(always)]
pub(in crate::ops) fn along<R: Reducer<Z::Element>, Z: Lazy<Element: Element>, Out: Target<R::Out>>(
    op: &'static str,
    lazy: &Z,
    axes: &[usize],
    keep: bool,
) -> Result<Out> {
    let (dims, expression) = (lazy.lengths()?, lazy.expression());
    let dims = dims.as_ref();
    exec::with_terms(
        (op, dims, Z::TINY),
        expression.operands(),
        &expression.kernel(),
        #[inline(always)]
        |terms| match terms {
            Terms::Few(dense) if const { Z::TINY && Out::INLINE } && exec::suits_tiny::<_, R>(dims, axes) => {
                Out::build(exec::tiny::<_, R, TINY_LEN>(op, const { Out::FIXED }, dense, axes[0] + 1 == dims.len()))
            }
            Terms::Few(dense) => Out::build(exec::along::<_, R>(op, Strided::from_slice(dense, dims), axes, keep)?),
            Terms::Many(computation) => Out::build(exec::along_computed::<_, R>(op, computation, axes, keep)),
        },
    )
}

#[cfg(feature = "alloc")]
pub(in crate::ops) fn along_dynamic<R: Reducer<Z::Element>, Z: Lazy<Element: Element>>(
    op: &'static str,
    lazy: &Z,
    axes: &[isize],
    keep: bool,
) -> Result<crate::DynTensor<R::Out>> {
    along::<R, Z, _>(op, lazy, &rules::distinct_axes(op, lazy.lengths()?.as_ref(), axes)?, keep)
}

#[inline(always)]
pub(in crate::ops) fn whole<R: Reducer<Z::Element>, Z: Lazy<Element: Element>>(
    op: &'static str,
    lazy: &Z,
) -> Result<R::Out> {
    let (dims, expression) = (lazy.lengths()?, lazy.expression());
    let dims = dims.as_ref();
    exec::with_terms(
        (op, dims, Z::TINY),
        expression.operands(),
        &expression.kernel(),
        #[inline(always)]
        |terms| match terms {
            Terms::Few(dense) => {
                let small = if const { Z::TINY } {
                    exec::whole_if_small::<_, R, true>(dense)
                } else {
                    exec::whole_if_small::<_, R, false>(dense)
                };
                small.map_or_else(|| exec::whole::<_, R>(op, Strided::from_slice(dense, dims)), Ok)
            }
            Terms::Many(computation) => exec::whole_computed::<_, R>(op, computation),
        },
    )
}

/// Makes the methods for some rows of the table. It expands there, and uses that file's imports and its `example!`.
macro_rules! fused_reductions {
    ($(#[$heading:meta])* impl<$($T:ident)?> $element:ty: $bound:ident {$(
        $name:ident $keepdim:ident $all:ident [$($try:ident $try_all:ident)?] $several:tt
        = $reducer:ident -> $out:ty, $input:literal => $rows:literal, $total:literal;
    )+}) => {
        $(#[$heading])*
        impl<$($T: crate::exec::elementwise::Movable,)? S: Shape, L: ReadList, K: Residence, F: BodyOf<L, $element>> Fused<$element, S, L, K, F> {$(
            fused_reductions!(@axis $name Without false, $element: $bound, $reducer -> $out, $input, "::<1>(), tensor!", $rows);
            fused_reductions!(@axis $keepdim Kept true, $element: $bound, $reducer -> $out, $input, "::<1>().dims(), [2, 1]");
            fused_reductions!(@several $several $element: $bound, $reducer -> $out, $input, $total);

            #[doc = fused_reductions!(@doc TensorBase $all $input, "(), ", $total)]
            #[inline(always)]
            #[track_caller]
            pub fn $all(&self) -> $out
            where
                $element: $bound,
            {
                fused::whole::<$reducer, _>(stringify!($all), self).or_panic()
            }

            $(
                #[doc = fused_reductions!(@doc TensorBase $try $input, "::<1>()?, tensor!", $rows)]
                #[inline]
                pub fn $try<const AXIS: isize>(&self) -> Result<TensorBase<$out, S::Without, K::Storage<$out, S::Without>>>
                where
                    $element: $bound,
                    S: Axis<AXIS>,
                {
                    fused::along::<$reducer, _, _>(stringify!($name), self, &[S::INDEX], false)
                }

                #[doc = fused_reductions!(@doc TensorBase $try_all $input, "()?, ", $total)]
                #[inline]
                pub fn $try_all(&self) -> Result<$out>
                where
                    $element: $bound,
                {
                    fused::whole::<$reducer, _>(stringify!($all), self)
                }
            )?
        )+}

        $(#[$heading])*
        #[cfg(feature = "alloc")]
        impl<$($T: crate::exec::elementwise::Movable,)? L: ReadList, F: BodyOf<L, $element>> crate::DynFused<$element, L, F> {$(
            fused_reductions!(@dynamic $name(axis: isize => &[axis]) false, $element: $bound, $reducer -> $out, $input, "(1)?.to_vec(), ", $rows);
            fused_reductions!(@dynamic $keepdim(axis: isize => &[axis]) true, $element: $bound, $reducer -> $out, $input, "(1)?.dims(), [2, 1]");
            fused_reductions!(@several_dynamic $several $element: $bound, $reducer -> $out, $input, $total);

            #[doc = fused_reductions!(@doc DynBase $all $input, "()?, ", $total)]
            pub fn $all(&self) -> Result<$out>
            where
                $element: $bound,
            {
                fused::whole::<$reducer, _>(stringify!($all), self)
            }
        )+}
    };
    (@doc TensorBase $name:ident $input:literal, $($assertion:expr),+) => {
        concat!("As [`TensorBase::", stringify!($name), "`].", example!($input, "fuse!(a => a).", stringify!($name), $($assertion),+))
    };
    (@doc DynBase $name:ident $input:literal, $($assertion:expr),+) => {
        concat!(
            "As [`DynBase::", stringify!($name), "`].",
            example!($input, "fuse!(a = a.into_dyn() => a).", stringify!($name), $($assertion),+)
        )
    };
    (@axis $name:ident $shape:ident $keep:literal, $element:ty: $bound:ident, $reducer:ident -> $out:ty, $($example:tt)+) => {
        #[doc = fused_reductions!(@doc TensorBase $name $($example)+)]
        #[inline]
        #[track_caller]
        pub fn $name<const AXIS: isize>(&self) -> TensorBase<$out, S::$shape, K::Storage<$out, S::$shape>>
        where
            $element: $bound,
            S: Axis<AXIS>,
        {
            fused::along::<$reducer, _, _>(stringify!($name), self, &[S::INDEX], $keep).or_panic()
        }
    };
    (@$_:ident [] $($row:tt)+) => {};
    (@several [$axes:ident $keepdim:ident] $element:ty: $bound:ident, $reducer:ident -> $out:ty, $input:literal, $total:literal) => {
        fused_reductions!(@axes $axes Without false, $element: $bound, $reducer -> $out, $input, "::<axes![0, 1]>().item(), ", $total);
        fused_reductions!(@axes $keepdim Kept true, $element: $bound, $reducer -> $out, $input, "::<axes![0, 1]>().dims(), [1, 1]");
    };
    (@axes $name:ident $shape:ident $keep:literal, $element:ty: $bound:ident, $reducer:ident -> $out:ty, $($example:tt)+) => {
        #[doc = fused_reductions!(@doc TensorBase $name $($example)+)]
        #[inline]
        #[track_caller]
        pub fn $name<List>(&self) -> TensorBase<$out, <S as Axes<List>>::$shape, K::Storage<$out, <S as Axes<List>>::$shape>>
        where
            $element: $bound,
            S: Axes<List>,
        {
            fused::along::<$reducer, _, _>(stringify!($name), self, S::INDICES, $keep).or_panic()
        }
    };
    (@several_dynamic [$axes:ident $keepdim:ident] $element:ty: $bound:ident, $reducer:ident -> $out:ty, $input:literal, $total:literal) => {
        fused_reductions!(@dynamic $axes(axes: &[isize] => axes) false, $element: $bound, $reducer -> $out, $input, "(&[0, 1])?.item()?, ", $total);
        fused_reductions!(@dynamic $keepdim(axes: &[isize] => axes) true, $element: $bound, $reducer -> $out, $input, "(&[0, 1])?.dims(), [1, 1]");
    };
    (
        @dynamic $name:ident($argument:ident: $type:ty => $axes:expr) $keep:literal,
        $element:ty: $bound:ident, $reducer:ident -> $out:ty, $($example:tt)+
    ) => {
        #[doc = fused_reductions!(@doc DynBase $name $($example)+)]
        pub fn $name(&self, $argument: $type) -> Result<DynTensor<$out>>
        where
            $element: $bound,
        {
            fused::along_dynamic::<$reducer, _>(stringify!($name), self, $axes, $keep)
        }
    };
}
pub(in crate::ops) use fused_reductions;
