//! Folds axes into the rows and columns of one plane, in a few instructions, for operations too short to plan.

/// The lengths and strides of the plane whose rows are the axes of `dims` before `split`, and whose columns are the rest.
/// `own` has an operand's lengths and strides from its last axis. Gives nothing unless they broadcast to `dims`, and
/// each group of axes has one stride. `dims` must have passed [`super::rules::count`].
#[inline(always)]
pub(crate) fn fold_into_plane(
    mut own: impl Iterator<Item = (usize, isize)>,
    dims: &[usize],
    split: usize,
) -> Option<([usize; 2], [isize; 2])> {
    let (mut rows, mut cols) = ((1usize, 0isize), (1usize, 0isize));
    for (axis, &len) in dims.iter().enumerate().rev() {
        let stride = match own.next() {
            Some((own_len, stride)) if own_len == len => stride,
            Some((1, _)) | None => 0,
            Some(_) => return None,
        };
        let (count, step) = if axis < split { rows } else { cols };
        if count != 1 && len != 1 && stride != step.wrapping_mul(count as isize) {
            return None;
        }
        let merged = (count * len, if count == 1 { stride } else { step });
        (rows, cols) = if axis < split { (merged, cols) } else { (rows, merged) };
    }
    own.next().is_none().then_some(([rows.0, cols.0], [rows.1, cols.1]))
}

/// The lengths and row-major strides, from the last axis.
#[inline(always)]
pub(crate) fn row_major_axes(dims: &[usize]) -> impl Iterator<Item = (usize, isize)> {
    let mut next = 1isize;
    dims.iter().rev().map(move |&len| {
        let stride = next;
        next = next.wrapping_mul(len as isize);
        (len, stride)
    })
}
