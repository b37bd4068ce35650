//! Copies rows between their margins.

use crate::storage::{BlankPlane, Plane, Written};

/// Writes each dense row as `front` elements of margin, the first `middle` of the source's, and a margin again. The table
/// says where in the source's row each element of the margins lies. Outside that row, or with no table, it is `value`.
#[inline(never)]
pub(crate) fn pad_rows<'a, T: Copy>(
    out: BlankPlane<'a, T>,
    src: Plane<'_, T>,
    [front, middle]: [usize; 2],
    table: Option<&[usize]>,
    value: T,
) -> Written<'a> {
    let tables = table.map(|table| table.split_at(front));
    out.by_rows(|row, out| {
        let (row, mut out) = (src.row(row), out.writer());
        let element = |&at: &usize| *row.get(at).unwrap_or(&value);
        out.part(front, |out| match tables {
            Some((table, _)) => out.map(table, element),
            None => out.fill(value),
        });
        out.part(middle, |out| out.copy_from(&row[..middle]));
        out.part(out.room(), |out| match tables {
            Some((_, table)) => out.map(table, element),
            None => out.fill(value),
        });
        out.finish()
    })
}
