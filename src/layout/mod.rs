//! Run-time lengths and strides, and the rules on them.

mod fold;
pub(crate) mod masks;
mod nest;
mod offsets;
#[cfg(feature = "alloc")]
mod pieces;
mod relayout;
pub(crate) mod rules;
pub(crate) mod subscript;
pub(crate) mod views;

pub(crate) use fold::{fold_into_plane, row_major_axes};
pub(crate) use nest::{Loop, LoopOf, Nest, NestOf};
pub(crate) use offsets::Offsets;
#[cfg(feature = "alloc")]
pub(crate) use pieces::Pieces;
pub(crate) use relayout::Relayout;

use crate::error::{Result, error};

/// One value for each axis. Every fixed shape fits without allocating, with two axes to spare for internal views.
#[cfg(feature = "alloc")]
pub(crate) type PerAxis<X> = tinyvec::TinyVec<[X; 8]>;
#[cfg(not(feature = "alloc"))]
pub(crate) type PerAxis<X> = tinyvec::ArrayVec<[X; 8]>;

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn per_axis<X: Copy + Default>(values: &[X]) -> PerAxis<X> {
    per_axis_with(values.len(), |axis| values[axis])
}

/// Several times faster than `collect`, which shows in operations on a few elements.
#[inline(always)]
pub(crate) fn per_axis_with<X: Default>(rank: usize, mut value: impl FnMut(usize) -> X) -> PerAxis<X> {
    #[cfg(feature = "alloc")]
    if rank > 8 {
        return PerAxis::Heap((0..rank).map(value).collect());
    }
    PerAxis::from_array_len(core::array::from_fn(|axis| if axis < rank { value(axis) } else { X::default() }), rank)
}

/// Where a tensor's elements lie, counted in elements from some base address.
///
/// The product of the lengths that are not zero fits an `isize`. Strides may be zero or negative; those of an axis of
/// length one, or of an empty layout, mean nothing, so arithmetic on strides and offsets wraps.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    dims: PerAxis<usize>,
    strides: PerAxis<isize>,
    offset: isize,
}

impl Layout {
    /// The lengths must have passed [`rules::count`].
    #[inline]
    pub(crate) fn row_major(dims: &[usize]) -> Self {
        let mut strides = per_axis_with(dims.len(), |_| 0);
        row_major_strides(dims, &mut strides);
        Self { dims: per_axis(dims), strides, offset: 0 }
    }

    /// The lengths must have passed [`rules::count`].
    #[inline]
    pub(crate) fn new(dims: &[usize], strides: &[isize]) -> Self {
        assert_eq!(dims.len(), strides.len());
        Self { dims: per_axis(dims), strides: per_axis(strides), offset: 0 }
    }

    #[inline]
    pub(crate) fn dims(&self) -> &[usize] {
        &self.dims
    }

    #[inline]
    pub(crate) fn strides(&self) -> &[isize] {
        &self.strides
    }

    /// Where the first element lies.
    #[inline]
    pub(crate) fn offset(&self) -> isize {
        self.offset
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.dims.iter().product()
    }

    #[inline]
    pub(crate) fn is_row_major(&self) -> bool {
        is_row_major(&self.dims, &self.strides)
    }

    /// Repeats axes of length one, and adds leading ones. Positions then share addresses, so this is no [`Relayout`].
    pub(crate) fn broadcast_to(&mut self, op: &'static str, dims: &[usize]) -> Result<()> {
        rules::broadcast_into(op, &self.dims, dims)?;
        rules::count(op, dims)?;
        self.strides = (0..dims.len()).map(|axis| self.stride_within(dims.len(), axis)).collect();
        self.dims = per_axis(dims);
        Ok(())
    }

    /// Replaces an axis by the starts of its windows, and adds a last axis along each. Windows may overlap, so this is no
    /// [`Relayout`] either.
    pub(crate) fn unfold(&mut self, op: &'static str, axis: isize, size: usize, step: usize) -> Result<()> {
        let (axis, old) = (rules::axis(op, &self.dims, axis)?, self.dims());
        if step == 0 {
            return Err(error!(Argument, op, "the step along axis {axis} of shape {old:?} is 0"));
        }
        let Some(room) = old[axis].checked_sub(size) else {
            return Err(error!(Shape, op, "a window of {size} is longer than axis {axis} of shape {old:?}"));
        };
        let (mut dims, stride) = (per_axis(old), self.strides[axis]);
        dims[axis] = room / step + 1;
        dims.push(size);
        rules::count(op, &dims)?;
        (self.dims, self.strides[axis]) = (dims, stride.wrapping_mul(step as isize));
        self.strides.push(stride);
        Ok(())
    }

    /// Keeps only the first position of each broadcast axis.
    pub(crate) fn without_repeats(&self) -> Self {
        let len = |axis: usize| if self.strides[axis] == 0 { self.dims[axis].min(1) } else { self.dims[axis] };
        Self { dims: per_axis_with(self.dims.len(), len), strides: self.strides.clone(), offset: self.offset }
    }

    /// The stride along `axis` of a shape of `rank` axes that this layout is broadcast to.
    #[inline]
    pub(crate) fn stride_within(&self, rank: usize, axis: usize) -> isize {
        match (axis + self.dims.len()).checked_sub(rank) {
            Some(own) if self.dims[own] != 1 => self.strides[own],
            _ => 0,
        }
    }
}

#[inline]
pub(crate) fn row_major_strides(dims: &[usize], strides: &mut [isize]) {
    let mut next = 1isize;
    for (stride, &len) in strides.iter_mut().zip(dims).rev() {
        *stride = next;
        next = next.wrapping_mul(len as isize);
    }
}

#[inline]
pub(crate) fn is_row_major(dims: &[usize], strides: &[isize]) -> bool {
    let mut next = 1isize;
    for (&len, &stride) in dims.iter().zip(strides).rev() {
        if len != 1 && stride != next {
            return dims.contains(&0);
        }
        next = next.wrapping_mul(len as isize);
    }
    true
}

/// The offset of an element from the first, unless the index is out of range.
#[inline]
pub(crate) fn offset_of(dims: &[usize], strides: &[isize], index: &[usize]) -> Option<isize> {
    let inside = index.len() == dims.len() && index.iter().zip(dims).all(|(at, len)| at < len);
    let step = |offset: isize, (&at, &stride): (&usize, &isize)| offset.wrapping_add(stride.wrapping_mul(at as isize));
    inside.then(|| index.iter().zip(strides).fold(0, step))
}

/// Moves an index to the next one in row-major order.
#[inline]
pub(crate) fn advance(index: &mut [usize], dims: &[usize]) {
    for (at, &len) in index.iter_mut().zip(dims).rev() {
        *at += 1;
        if *at < len {
            return;
        }
        *at = 0;
    }
}
