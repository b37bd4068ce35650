//! Uninitialised results, and the proof that they were written.
//!
//! A blank is only ever lent to a closure of the form `for<'a> FnOnce(Blank<'a, T>) -> Written<'a>`. Its lifetime can
//! neither shrink nor grow, so it names that one blank, and the only way to the [`Written`] of that name is a method
//! that consumes the blank and writes all of it. A closure that skips an element therefore does not compile, or panics.

#![allow(unsafe_code)]

use core::{marker::PhantomData, mem::MaybeUninit};

use super::{PlaneMut, StridedMut};

type Brand<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

/// Every element of the blank with the lifetime `'a` has a value.
#[must_use]
pub struct Written<'a>(Brand<'a>);

impl Written<'_> {
    /// For a driver that lends something other than a blank, such as a list of tiles.
    ///
    /// # Safety
    /// The lifetime must be that of what is lent, and the proof withheld until all of that is written.
    #[inline(always)]
    pub(crate) unsafe fn assumed() -> Self {
        Self(PhantomData)
    }
}

/// Working memory of this many bytes could not be allocated.
#[derive(Clone, Copy, Debug)]
pub struct NoMemory(pub(crate) usize);

impl NoMemory {
    #[cold]
    pub(crate) fn in_op(self, op: &'static str) -> crate::Error {
        let bytes = self.0;
        crate::error::error!(OutOfMemory, op, "cannot allocate {bytes} bytes of working memory")
    }
}

/// What a writer that needs working memory returns.
pub(crate) type Outcome<'a> = Result<Written<'a>, NoMemory>;

/// Has `write` give every element of `room` a value.
#[inline(always)]
pub(crate) fn write_into<T>(
    room: &mut [MaybeUninit<T>],
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Written<'a>,
) -> &mut [T] {
    let _ = write(Blank(&mut *room, PhantomData));
    // SAFETY: `write` gave the proof.
    unsafe { room.assume_init_mut() }
}

/// As [`write_into`], for a writer that can fail.
#[inline(always)]
pub(crate) fn try_write_into<T, E>(
    room: &mut [MaybeUninit<T>],
    write: impl for<'a> FnOnce(Blank<'a, T>) -> Result<Written<'a>, E>,
) -> Result<&mut [T], E> {
    let _ = write(Blank(&mut *room, PhantomData))?;
    // SAFETY: `write` gave the proof.
    Ok(unsafe { room.assume_init_mut() })
}

/// The start of `room`, as `len` slots. Panics unless they fit, and are aligned.
#[inline(always)]
pub(crate) fn slots_in<Room, T>(room: &mut MaybeUninit<Room>, len: usize) -> &mut [MaybeUninit<T>] {
    let is_empty = len == 0 || size_of::<T>() == 0;
    assert!(is_empty || (len <= size_of::<Room>() / size_of::<T>().max(1) && align_of::<T>() <= align_of::<Room>()));
    let start = if is_empty { core::ptr::dangling_mut() } else { room.as_mut_ptr().cast() };
    // SAFETY: size and alignment were just checked, and neither type needs its bytes to be anything.
    unsafe { core::slice::from_raw_parts_mut(start, len) }
}

/// Room that is written again and again, and can be read in between.
pub(crate) struct Reused<'r, T> {
    slots: &'r mut [MaybeUninit<T>],
    written: usize,
}

impl<'r, T: Copy> Reused<'r, T> {
    #[inline(always)]
    pub(crate) fn new(slots: &'r mut [MaybeUninit<T>]) -> Self {
        Self { slots, written: 0 }
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, len: usize, write: impl for<'a> FnOnce(Blank<'a, T>) -> Written<'a>) {
        self.written = write_into(&mut self.slots[..len], write).len();
    }

    /// What was written last.
    #[inline(always)]
    pub(crate) fn values(&self) -> &[T] {
        // SAFETY: a writer proved these, and nothing makes an element of a blank uninitialised.
        unsafe { self.slots[..self.written].assume_init_ref() }
    }
}

/// A run of elements that have no values yet.
pub struct Blank<'a, T>(&'a mut [MaybeUninit<T>], Brand<'a>);

impl<'a, T> Blank<'a, T> {
    /// Has `write` replace every element of `old`.
    #[inline(always)]
    pub(crate) fn overwrite(old: &mut [T], write: impl for<'b> FnOnce(Blank<'b, T>) -> Written<'b>)
    where
        T: Copy,
    {
        // SAFETY: the layouts are the same, and nothing makes an element of a blank uninitialised.
        write_into(unsafe { &mut *(core::ptr::from_mut(old) as *mut [MaybeUninit<T>]) }, write);
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Writes the value for each position, in order. If that panics, what was written is not dropped.
    #[inline(always)]
    pub(crate) fn each(self, mut value: impl FnMut(usize) -> T) -> Written<'a> {
        let mut at = 0;
        while at < self.0.len() {
            self.0[at].write(value(at));
            at += 1;
        }
        Written(PhantomData)
    }

    /// Writes the value for each item, in order. Panics if there are too few, and then drops what was written.
    #[inline(always)]
    pub(crate) fn map<I: IntoIterator>(self, items: I, value: impl FnMut(I::Item) -> T) -> Written<'a> {
        let mut writer = self.writer();
        writer.map(items, value);
        writer.finish()
    }

    /// As [`Self::map`], of the values themselves.
    #[inline(always)]
    pub(crate) fn collect(self, values: impl IntoIterator<Item = T>) -> Written<'a> {
        self.map(values, core::convert::identity)
    }

    #[inline(always)]
    pub(crate) fn fill(self, value: T) -> Written<'a>
    where
        T: Copy,
    {
        self.0.fill(MaybeUninit::new(value));
        Written(PhantomData)
    }

    /// Panics unless the lengths are equal.
    #[inline(always)]
    pub(crate) fn copy_from(self, values: &[T]) -> Written<'a>
    where
        T: Copy,
    {
        self.0.write_copy_of_slice(values);
        Written(PhantomData)
    }

    /// Panics unless the lengths are equal. If a clone panics, what was written is dropped.
    #[inline(always)]
    pub(crate) fn clone_from(self, values: &[T]) -> Written<'a>
    where
        T: Clone,
    {
        self.0.write_clone_of_slice(values);
        Written(PhantomData)
    }

    /// Writes runs of `len` elements, of which the last may be shorter. `write` also gets each run's number.
    #[inline(always)]
    pub(crate) fn chunks(
        self,
        len: usize,
        mut write: impl for<'b> FnMut(usize, Blank<'b, T>) -> Written<'b>,
    ) -> Written<'a> {
        for (number, run) in self.0.chunks_mut(len).enumerate() {
            let _ = write(number, Blank(run, PhantomData));
        }
        Written(PhantomData)
    }

    /// Writes the elements, and lends them for a second pass.
    #[inline(always)]
    pub(crate) fn lend(self, write: impl for<'b> FnOnce(Blank<'b, T>) -> Written<'b>) -> (&'a mut [T], Written<'a>) {
        (write_into(self.0, write), Written(PhantomData))
    }

    /// As [`Self::lend`], for a writer that can fail.
    #[inline(always)]
    pub(crate) fn try_lend(
        self,
        write: impl for<'b> FnOnce(Blank<'b, T>) -> Outcome<'b>,
    ) -> Result<(&'a mut [T], Written<'a>), NoMemory> {
        Ok((try_write_into(self.0, write)?, Written(PhantomData)))
    }

    /// For writing piece by piece.
    #[inline(always)]
    pub(crate) fn writer(self) -> Writer<'a, T> {
        Writer { slots: self.0, written: 0, brand: PhantomData }
    }

    /// As arrays. Panics unless those hold exactly these elements.
    #[inline(always)]
    pub(crate) fn arrays<const N: usize>(self) -> Blank<'a, [T; N]> {
        assert!(N > 0 && self.0.len().is_multiple_of(N));
        // SAFETY: an array is its elements, one after another.
        Blank(unsafe { core::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() / N) }, PhantomData)
    }

    /// In row-major order. Panics unless the lengths hold exactly these elements.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn plane(self, rows: usize, cols: usize) -> BlankPlane<'a, T> {
        assert!(rows.checked_mul(cols) == Some(self.0.len()));
        BlankPlane(PlaneMut::from_slice(self.0, rows, cols), PhantomData)
    }

    /// In row-major order. Panics unless the lengths hold exactly these elements.
    #[inline]
    pub(crate) fn strided(self, dims: &[usize]) -> BlankStrided<'a, T> {
        BlankStrided(StridedMut::from_slice(self.0, dims), PhantomData)
    }

    /// The way out for drivers and intrinsics.
    ///
    /// # Safety
    /// Every slot must have a value before the proof is passed on, and none may be made uninitialised.
    #[inline(always)]
    pub(crate) unsafe fn assume_written(self) -> (&'a mut [MaybeUninit<T>], Written<'a>) {
        (self.0, Written(PhantomData))
    }
}

/// Writes a [`Blank`] from front to back. Unless it is finished, it drops what it wrote.
pub(crate) struct Writer<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    written: usize,
    brand: Brand<'a>,
}

impl<'a, T> Writer<'a, T> {
    /// How many elements are left.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.slots.len() - self.written
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        self.slots[self.written].write(value);
        self.written += 1;
    }

    /// As [`Self::push`] if the value is `kept`, with no branch on that.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn push_if(&mut self, kept: bool, value: T)
    where
        T: Copy,
    {
        self.slots[self.written].write(value);
        self.written += usize::from(kept);
    }

    /// Writes the values for as many items as there is room for.
    #[inline(always)]
    pub(crate) fn map<I: IntoIterator>(&mut self, items: I, mut value: impl FnMut(I::Item) -> T) {
        for (slot, item) in self.slots[self.written..].iter_mut().zip(items) {
            slot.write(value(item));
            self.written += 1;
        }
    }

    /// Writes the next `len` elements, and lends them.
    #[inline(always)]
    pub(crate) fn part(&mut self, len: usize, write: impl for<'b> FnOnce(Blank<'b, T>) -> Written<'b>) -> &mut [T] {
        let part = write_into(&mut self.slots[self.written..][..len], write);
        self.written += len;
        part
    }

    /// As [`Self::part`], for a writer that can fail.
    #[inline]
    pub(crate) fn try_part(
        &mut self,
        len: usize,
        write: impl for<'b> FnOnce(Blank<'b, T>) -> Outcome<'b>,
    ) -> Result<(), NoMemory> {
        try_write_into(&mut self.slots[self.written..][..len], write)?;
        self.written += len;
        Ok(())
    }

    /// Panics if there is room left.
    #[inline(always)]
    pub(crate) fn finish(self) -> Written<'a> {
        assert!(self.room() == 0);
        core::mem::forget(self);
        Written(PhantomData)
    }
}

impl<T> Drop for Writer<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if const { core::mem::needs_drop::<T>() } {
            // SAFETY: exactly this many elements were written, and nothing else owns them yet.
            unsafe { self.slots[..self.written].assume_init_drop() }
        }
    }
}

/// Rows and columns of elements that have no values yet.
pub struct BlankPlane<'a, T>(PlaneMut<'a, MaybeUninit<T>>, Brand<'a>);

impl<'a, T> BlankPlane<'a, T> {
    /// Has `write` give every element of `room` a value.
    #[inline(always)]
    pub(crate) fn write_into(
        mut room: PlaneMut<'_, MaybeUninit<T>>,
        write: impl for<'b> FnOnce(BlankPlane<'b, T>) -> Written<'b>,
    ) {
        let _ = write(BlankPlane(room.reborrow(), PhantomData));
    }

    /// Has `write` replace every element of `old`.
    #[inline(always)]
    pub(crate) fn overwrite(mut old: PlaneMut<'_, T>, write: impl for<'b> FnOnce(BlankPlane<'b, T>) -> Written<'b>)
    where
        T: Copy,
    {
        let (origin, shape) = (old.address(0, 0).cast(), old.shared());
        // SAFETY: the same positions, and nothing makes an element of a blank uninitialised.
        Self::write_into(unsafe { PlaneMut::new(origin, shape.dims(), shape.strides()) }, write);
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.0.shared().rows()
    }

    #[inline(always)]
    pub(crate) fn cols(&self) -> usize {
        self.0.shared().cols()
    }

    #[inline(always)]
    pub(crate) fn has_dense_rows(&self) -> bool {
        self.0.shared().has_dense_rows()
    }

    /// Where a position lies, for prefetching.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn address(&self, row: usize, col: usize) -> *const T {
        self.0.shared().address(row, col).cast()
    }

    #[inline(always)]
    pub(crate) fn t(self) -> Self {
        Self(self.0.t(), PhantomData)
    }

    /// The elements as one run, if they lie in row-major order with no gaps.
    #[inline(always)]
    pub(crate) fn into_run(self) -> Result<Blank<'a, T>, Self> {
        self.0.into_slice().map(|slots| Blank(slots, PhantomData)).map_err(|plane| Self(plane, PhantomData))
    }

    /// Writes each row, in order. The rows must be dense.
    #[inline(always)]
    pub(crate) fn by_rows(mut self, mut write: impl for<'b> FnMut(usize, Blank<'b, T>) -> Written<'b>) -> Written<'a> {
        for row in 0..self.rows() {
            let _ = write(row, Blank(self.0.row(row), PhantomData));
        }
        Written(PhantomData)
    }

    /// Writes tiles of at most these rows and columns. `write` also gets each one's first row and column.
    #[inline(always)]
    pub(crate) fn by_tiles(
        mut self,
        [height, width]: [usize; 2],
        mut write: impl for<'b> FnMut([usize; 2], BlankPlane<'b, T>) -> Written<'b>,
    ) -> Written<'a> {
        let [rows, cols] = [self.rows(), self.cols()];
        for row in (0..rows).step_by(height) {
            for col in (0..cols).step_by(width) {
                let tile = self.0.reborrow().block(row..row + height.min(rows - row), col..col + width.min(cols - col));
                let _ = write([row, col], BlankPlane(tile, PhantomData));
            }
        }
        Written(PhantomData)
    }

    /// Writes the value for each row and column, in row-major order, whatever the strides.
    #[inline(always)]
    pub(crate) fn each(mut self, mut value: impl FnMut(usize, usize) -> T) -> Written<'a> {
        for row in 0..self.rows() {
            for col in 0..self.cols() {
                self.0.at(row, col).write(value(row, col));
            }
        }
        Written(PhantomData)
    }

    /// As [`Self::each`], a row at a time. Panics unless there are `N` columns.
    #[inline(always)]
    pub(crate) fn each_row<const N: usize>(mut self, mut values: impl FnMut(usize) -> [T; N]) -> Written<'a>
    where
        T: Copy,
    {
        assert!(self.cols() == N);
        for row in 0..self.rows() {
            for (col, &value) in values(row).iter().enumerate() {
                self.0.at(row, col).write(value);
            }
        }
        Written(PhantomData)
    }

    /// Writes the elements, and lends them for a second pass.
    #[inline(always)]
    pub(crate) fn lend(
        mut self,
        write: impl for<'b> FnOnce(BlankPlane<'b, T>) -> Written<'b>,
    ) -> (PlaneMut<'a, T>, Written<'a>) {
        Self::write_into(self.0.reborrow(), write);
        let (origin, plane) = (self.0.address(0, 0).cast(), self.0.shared());
        // SAFETY: the same positions, for which `write` gave the proof.
        (unsafe { PlaneMut::new(origin, plane.dims(), plane.strides()) }, Written(PhantomData))
    }

    /// # Safety
    /// As for [`Blank::assume_written`].
    #[inline(always)]
    pub(crate) unsafe fn assume_written(self) -> (PlaneMut<'a, MaybeUninit<T>>, Written<'a>) {
        (self.0, Written(PhantomData))
    }
}

/// Elements of any rank and strides that have no values yet.
pub(crate) struct BlankStrided<'a, T>(StridedMut<'a, MaybeUninit<T>>, Brand<'a>);

impl<'a, T> BlankStrided<'a, T> {
    /// Has `write` give every element of `room` a value.
    #[inline]
    pub(crate) fn write_into(
        room: StridedMut<'_, MaybeUninit<T>>,
        write: impl for<'b> FnOnce(BlankStrided<'b, T>) -> Written<'b>,
    ) {
        let _ = write(BlankStrided(room, PhantomData));
    }

    /// The elements as one run, if they lie in row-major order with no gaps and have these lengths.
    #[inline]
    #[allow(clippy::result_large_err, reason = "the blank itself comes back")]
    pub(crate) fn into_run(self, dims: &[usize]) -> Result<Blank<'a, T>, Self> {
        if self.0.dims() != dims || !self.0.shared().layout().is_row_major() {
            return Err(self);
        }
        Ok(Blank(self.0.into_slice().expect("row-major elements"), PhantomData))
    }

    /// Writes successive parts of an axis, each given with its length. Panics unless those add up to the axis.
    #[inline]
    pub(crate) fn along<P>(
        mut self,
        axis: usize,
        parts: impl Iterator<Item = (P, usize)>,
        mut write: impl for<'b> FnMut(P, BlankStrided<'b, T>) -> Written<'b>,
    ) -> Written<'a> {
        let mut start = 0;
        for (part, len) in parts {
            let mut room = self.0.reborrow();
            room.relayout().narrow("cat", axis, start, len).expect("a part of the axis");
            let _ = write(part, BlankStrided(room, PhantomData));
            start += len;
        }
        assert!(start == self.0.dims()[axis]);
        Written(PhantomData)
    }

    /// Has `write` replace every element of `old`. Values that it replaces are not dropped.
    #[inline]
    pub(crate) fn overwrite(old: StridedMut<'_, T>, write: impl for<'b> FnOnce(BlankStrided<'b, T>) -> Written<'b>) {
        assert!(!core::mem::needs_drop::<T>());
        // SAFETY: nothing makes an element of a blank uninitialised.
        let _ = write(BlankStrided(unsafe { old.into_uninit() }, PhantomData));
    }

    /// # Safety
    /// As for [`Blank::assume_written`].
    #[inline]
    pub(crate) unsafe fn assume_written(self) -> (StridedMut<'a, MaybeUninit<T>>, Written<'a>) {
        (self.0, Written(PhantomData))
    }
}
