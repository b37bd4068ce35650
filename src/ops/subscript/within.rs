//! Copying one part of a tensor onto another.

use super::or_panic;
use crate::TensorBase;
use crate::error::{OrPanic, Result};
use crate::exec::copy;
use crate::kinds::{Owned, StorageMut};
use crate::layout::per_axis;
use crate::shape::at_build::keep_the_call;
use crate::shape::subscript::{Subscript, at_build};
use crate::shape::{BroadcastInto, Shape, ShapeParts};
use crate::storage::Strided;
use crate::tensor::{Source, SourceMut, Target, same_named_lengths};
#[cfg(feature = "alloc")]
use crate::{
    DynBase, DynTensor,
    kinds::DynStorageMut,
    layout::subscript::{Entries, Fault},
};

const OP: &str = "copy_within";

fn copied<T: Clone, Out: Target<T>>(src: Strided<'_, T>) -> Result<Out> {
    let dims = per_axis(src.dims());
    Out::build(copy::cloned(OP, src, &dims))
}

impl<T: Clone, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    /// Overwrites the part `to` with the part `from`, which broadcasts to it: NumPy's `a[to] = a[from]`. If the parts
    /// overlap, `from` is copied aside first, on the stack for an `Inline`. Any other tensor needs the feature `alloc`.
    ///
    /// # Panics
    /// As for [`at`](Self::at), and if two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2, 3, 4];
    /// a.copy_within(ix![..-1], ix![1..]);
    /// assert_eq!(a, tensor![1, 1, 2, 3]);
    /// ```
    #[track_caller]
    pub fn copy_within<F, I>(&mut self, from: F, to: I)
    where
        F: Subscript<S, Out: BroadcastInto<I::Out>>,
        I: Subscript<S>,
    {
        const { at_build(S::LENS, F::NEEDS) };
        const { at_build(S::LENS, I::NEEDS) };
        keep_the_call!(S);
        let dims = self.dims();
        let source_dims = or_panic(self.view().part::<F::Out>(&from), OP, dims, &from).0.dims();
        let (mut target, rest) = or_panic(self.view_mut().part_mut::<I::Out>(&to), OP, dims, &to);
        let lens = (<I::Out>::LENS, <F::Out>::LENS);
        same_named_lengths(OP, (lens.0, target.dims().as_ref()), (lens.1, source_dims.as_ref())).or_panic();
        if let Ok(source) = rest.read::<F::Out>(&from) {
            return copy::assign(OP, target.strided_mut(), source.strided()).or_panic();
        }
        #[cfg(feature = "alloc")]
        if !K::INLINE {
            return self.view_mut().into_dyn().copy_within(from, to).or_panic();
        }
        let whole: Owned<T, S, K> = copied(self.strided()).or_panic();
        let source = or_panic(whole.view().part::<F::Out>(&from), OP, dims, &from).0;
        let mut target = or_panic(self.view_mut().part_mut::<I::Out>(&to), OP, dims, &to).0;
        copy::assign(OP, target.strided_mut(), source.strided()).or_panic();
    }
}

#[cfg(feature = "alloc")]
impl<T: Clone, K: DynStorageMut<T>> DynBase<T, K> {
    /// Overwrites the part `to` with the part `from`: NumPy's `a[to] = a[from]`. If the parts overlap, `from` is copied
    /// aside first.
    ///
    /// # Errors
    /// As for [`at`](Self::at), and if `from` does not broadcast to `to`.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut d = tensor![1, 2, 3].into_dyn();
    /// d.copy_within(ix![..;-1], ix![..])?;
    /// assert_eq!(d.to_vec(), [3, 2, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn copy_within(&mut self, from: impl Entries, to: impl Entries) -> Result<()> {
        let dims = per_axis(self.dims());
        let (target, rest) =
            self.strided_mut().part_mut(&to).map_err(|fault| super::explained(fault, OP, &dims, &to))?;
        match rest.read(&from) {
            Ok(source) => return copy::assign(OP, target, source),
            Err(Fault::Overlap) => {}
            Err(fault) => return Err(super::explained(fault, OP, &dims, &from)),
        }
        let aside: DynTensor<T> = copied(self.at(from)?.strided())?;
        copy::assign(OP, self.at_mut(to)?.strided_mut(), aside.strided())
    }
}
