//! Strided borrows of two and three dimensions: the unit of work that kernels receive.

#![allow(unsafe_code)]

use core::{marker::PhantomData, ops::Range, slice};

use crate::layout::{fold_into_plane, row_major_axes};

/// Rows and columns of borrowed elements. Strides count elements, and may be zero or negative.
pub struct Plane<'a, T> {
    origin: *const T,
    rows: usize,
    cols: usize,
    row_stride: isize,
    col_stride: isize,
    borrow: PhantomData<&'a T>,
}

impl<T> Clone for Plane<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Plane<'_, T> {}
// SAFETY: a plane is a set of `&T`.
unsafe impl<T: Sync> Send for Plane<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Plane<'_, T> {}

impl<'a, T> Plane<'a, T> {
    /// # Safety
    /// Each position within `dims` must address a `T` that may be read for `'a`.
    #[inline]
    pub(crate) unsafe fn new(origin: *const T, [rows, cols]: [usize; 2], strides: [isize; 2]) -> Self {
        Self { origin, rows, cols, row_stride: strides[0], col_stride: strides[1], borrow: PhantomData }
    }

    /// The first `rows * cols` elements of `data`, in row-major order.
    #[inline]
    pub(crate) fn from_slice(data: &'a [T], rows: usize, cols: usize) -> Self {
        assert!(rows.checked_mul(cols).is_some_and(|len| len <= data.len()));
        // SAFETY: the assertion keeps every position inside `data`.
        unsafe { Self::new(data.as_ptr(), [rows, cols], [cols as isize, 1]) }
    }

    /// Row-major elements of the lengths `own`, broadcast to `dims`. See [`fold_into_plane`].
    #[inline(always)]
    pub(crate) fn folded(data: &'a [T], own: &[usize], dims: &[usize], split: usize) -> Option<Self> {
        assert!(own.iter().try_fold(1usize, |count, &len| count.checked_mul(len)) == Some(data.len()));
        let (dims, strides) = fold_into_plane(row_major_axes(own), dims, split)?;
        // SAFETY: each position is a row-major one, and the assertion keeps those inside `data`.
        Some(unsafe { Self::new(data.as_ptr(), dims, strides) })
    }

    /// The same row, `rows` times.
    #[inline]
    pub(crate) fn repeated_row(row: &'a [T], rows: usize) -> Self {
        // SAFETY: with no stride between rows, every position is in `row`.
        unsafe { Self::new(row.as_ptr(), [rows, row.len()], [0, 1]) }
    }

    #[inline]
    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub(crate) fn cols(&self) -> usize {
        self.cols
    }

    #[inline]
    pub(crate) fn dims(&self) -> [usize; 2] {
        [self.rows, self.cols]
    }

    #[inline]
    pub(crate) fn strides(&self) -> [isize; 2] {
        [self.row_stride, self.col_stride]
    }

    #[inline]
    pub(crate) fn row_stride(&self) -> isize {
        self.row_stride
    }

    #[inline]
    pub(crate) fn col_stride(&self) -> isize {
        self.col_stride
    }

    /// The address of a position, which is valid only if the position is inside the plane.
    #[inline]
    pub(crate) fn address(&self, row: usize, col: usize) -> *const T {
        let offset = (row as isize).wrapping_mul(self.row_stride);
        self.origin.wrapping_offset(offset.wrapping_add((col as isize).wrapping_mul(self.col_stride)))
    }

    #[inline]
    pub(crate) fn t(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    #[inline]
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows && cols.start <= cols.end && cols.end <= self.cols);
        Self { origin: self.address(rows.start, cols.start), rows: rows.len(), cols: cols.len(), ..self }
    }

    /// The same elements, as faer takes them.
    #[cfg(feature = "linalg")]
    pub(crate) fn for_faer(self) -> faer::MatRef<'a, T> {
        let is_empty = self.rows == 0 || self.cols == 0;
        // faer moves its pointer along strides that mean nothing to us.
        let stride = |len: usize, stride: isize| {
            if is_empty {
                0
            } else if len == 1 {
                1
            } else {
                stride
            }
        };
        let origin = if is_empty { core::ptr::dangling() } else { self.origin };
        let (down, across) = (stride(self.rows, self.row_stride), stride(self.cols, self.col_stride));
        // SAFETY: the same elements with the same claim, at an address that is aligned even if there are none.
        unsafe { faer::MatRef::from_raw_parts(origin, self.rows, self.cols, down, across) }
    }

    /// So many rows and columns, at these steps from the first.
    #[inline]
    pub(crate) fn stepped(self, [rows, cols]: [usize; 2], [down, across]: [usize; 2]) -> Self {
        let fits = |count: usize, step: usize, len: usize| count > 0 && (count - 1).saturating_mul(step) < len;
        assert!(fits(rows, down, self.rows) && fits(cols, across, self.cols));
        let (row_stride, col_stride) =
            (self.row_stride.wrapping_mul(down as isize), self.col_stride.wrapping_mul(across as isize));
        Self { rows, cols, row_stride, col_stride, ..self }
    }

    #[inline]
    pub(crate) fn at(&self, row: usize, col: usize) -> &'a T {
        assert!(row < self.rows && col < self.cols);
        // SAFETY: the position is inside the plane.
        unsafe { &*self.address(row, col) }
    }

    /// Whether each row is a slice.
    #[inline]
    pub(crate) fn has_dense_rows(&self) -> bool {
        self.col_stride == 1 || self.cols <= 1
    }

    /// Whether the whole plane is one row-major slice.
    #[inline]
    pub(crate) fn is_dense(&self) -> bool {
        self.has_dense_rows() && (self.row_stride == self.cols as isize || self.rows <= 1)
    }

    /// One row of a plane that [has dense rows](Self::has_dense_rows).
    #[inline]
    pub(crate) fn row(&self, row: usize) -> &'a [T] {
        assert!(row < self.rows && self.has_dense_rows());
        // SAFETY: the row's elements are adjacent. An empty row's address is still aligned, though it may dangle.
        unsafe { slice::from_raw_parts(self.start_of(row), self.cols) }
    }

    /// The elements of a plane that [is dense](Self::is_dense).
    #[inline]
    pub(crate) fn as_slice(&self) -> &'a [T] {
        assert!(self.is_dense());
        // SAFETY: a dense plane's elements are adjacent.
        unsafe { slice::from_raw_parts(self.start_of(0), self.rows * self.cols) }
    }

    /// An empty plane's origin may be anywhere, even null, which no slice may start at.
    #[inline]
    fn start_of(&self, row: usize) -> *const T {
        if self.rows == 0 || self.cols == 0 { core::ptr::dangling() } else { self.address(row, 0) }
    }
}

/// A [`Plane`] that may be written. No two of its positions share an address.
pub struct PlaneMut<'a, T> {
    plane: Plane<'a, T>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a mutable plane is a set of `&mut T`.
unsafe impl<T: Send> Send for PlaneMut<'_, T> {}

impl<'a, T> PlaneMut<'a, T> {
    /// # Safety
    /// Each position within `dims` must address its own `T`, which nothing else uses during `'a`.
    #[inline]
    pub(crate) unsafe fn new(origin: *mut T, dims: [usize; 2], strides: [isize; 2]) -> Self {
        // SAFETY: the caller's promise includes `Plane`'s.
        Self::of(unsafe { Plane::new(origin, dims, strides) })
    }

    #[inline]
    fn of(plane: Plane<'a, T>) -> Self {
        Self { plane, borrow: PhantomData }
    }

    /// The first `rows * cols` elements of `data`, in row-major order.
    #[inline]
    pub(crate) fn from_slice(data: &'a mut [T], rows: usize, cols: usize) -> Self {
        assert!(rows.checked_mul(cols).is_some_and(|len| len <= data.len()));
        // SAFETY: the assertion keeps every position inside `data`, and row-major positions are distinct.
        unsafe { Self::new(data.as_mut_ptr(), [rows, cols], [cols as isize, 1]) }
    }

    /// Dense rows that start `pitch` elements apart in `data`, which may end with the last.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn from_rows(data: &'a mut [T], [rows, cols]: [usize; 2], pitch: usize) -> Self {
        let end = rows.saturating_sub(1).saturating_mul(pitch).saturating_add(cols);
        assert!(cols <= pitch && (rows == 0 || end <= data.len()));
        // SAFETY: the assertion keeps every position inside `data`, and the rows apart.
        unsafe { Self::new(data.as_mut_ptr(), [rows, cols], [pitch as isize, 1]) }
    }

    /// A shared borrow, which also gives the lengths and strides.
    #[inline]
    pub(crate) fn shared(&self) -> Plane<'_, T> {
        self.plane
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> PlaneMut<'_, T> {
        PlaneMut::of(self.plane)
    }

    /// The address of a position, which is valid only if the position is inside the plane.
    #[inline]
    pub(crate) fn address(&mut self, row: usize, col: usize) -> *mut T {
        self.plane.address(row, col).cast_mut()
    }

    #[inline]
    pub(crate) fn t(self) -> Self {
        Self::of(self.plane.t())
    }

    #[inline]
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        Self::of(self.plane.block(rows, cols))
    }

    #[inline]
    pub(crate) fn at(&mut self, row: usize, col: usize) -> &mut T {
        assert!(row < self.plane.rows && col < self.plane.cols);
        // SAFETY: the position is inside the plane, which is borrowed mutably.
        unsafe { &mut *self.address(row, col) }
    }

    /// One row of a plane that [has dense rows](Plane::has_dense_rows).
    #[inline]
    pub(crate) fn row(&mut self, row: usize) -> &mut [T] {
        assert!(row < self.plane.rows && self.plane.has_dense_rows());
        // SAFETY: the row's elements are adjacent, and the plane is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.plane.start_of(row).cast_mut(), self.plane.cols) }
    }

    #[inline]
    pub(crate) fn into_slice(self) -> Result<&'a mut [T], Self> {
        let plane = self.plane;
        if !plane.is_dense() {
            return Err(self);
        }
        // SAFETY: a dense plane's elements are adjacent, and `self` gives up its claim.
        Ok(unsafe { slice::from_raw_parts_mut(plane.start_of(0).cast_mut(), plane.rows * plane.cols) })
    }
}

/// Equally spaced planes of one shape, such as the channels of an image.
pub(crate) struct Planes<'a, T> {
    first: Plane<'a, T>,
    count: usize,
    stride: isize,
}

impl<T> Clone for Planes<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Planes<'_, T> {}

impl<'a, T> Planes<'a, T> {
    /// # Safety
    /// The plane at `origin`, moved by fewer than `count` strides, must be one that may be read for `'a`.
    #[inline]
    pub(super) unsafe fn new(
        origin: *const T,
        count: usize,
        stride: isize,
        dims: [usize; 2],
        strides: [isize; 2],
    ) -> Self {
        let ([rows, cols], [row_stride, col_stride]) = (dims, strides);
        Self { first: Plane { origin, rows, cols, row_stride, col_stride, borrow: PhantomData }, count, stride }
    }

    #[inline]
    pub(crate) fn plane(&self, at: usize) -> Plane<'a, T> {
        assert!(at < self.count);
        Plane { origin: self.first.origin.wrapping_offset(self.stride.wrapping_mul(at as isize)), ..self.first }
    }

    #[inline]
    pub(crate) fn t(self) -> Self {
        Self { first: self.first.t(), ..self }
    }

    /// One row of every plane.
    #[inline]
    pub(crate) fn row_of_each(&self, row: usize) -> Plane<'a, T> {
        Plane { rows: self.count, row_stride: self.stride, ..self.first.block(row..row + 1, 0..self.first.cols) }
    }

    /// Each plane as a row, if they are dense.
    #[inline]
    pub(crate) fn flattened(&self) -> Option<Plane<'a, T>> {
        let (first, rows, row_stride) = (self.first, self.count, self.stride);
        first.is_dense().then(|| Plane { rows, cols: first.rows * first.cols, row_stride, col_stride: 1, ..first })
    }

    /// Part of the second of four axes, at one position of the first.
    pub(crate) fn of(source: &super::Strided<'a, T>, position: usize, part: Range<usize>) -> Self {
        let &[outer, count, _, _] = source.dims() else { unreachable!("four axes") };
        assert!(position < outer && part.start <= part.end && part.end <= count);
        let first =
            if part.is_empty() { Plane::from_slice(&[], 0, 0) } else { source.plane(position * count + part.start) };
        Self { first, count: part.len(), stride: source.layout().strides()[1] }
    }

    #[inline]
    pub(crate) fn dims(&self) -> [usize; 3] {
        [self.count, self.first.rows(), self.first.cols()]
    }

    #[inline]
    pub(crate) fn strides(&self) -> [isize; 3] {
        [self.stride, self.first.row_stride(), self.first.col_stride()]
    }

    /// The first element's address, which means nothing if there is none.
    #[inline]
    pub(crate) fn origin(&self) -> *const T {
        self.first.address(0, 0)
    }

    /// Whether all elements are one row-major slice.
    #[inline]
    pub(crate) fn is_dense(&self) -> bool {
        self.first.is_dense() && (self.count <= 1 || self.stride == (self.first.rows() * self.first.cols()) as isize)
    }
}
