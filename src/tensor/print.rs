//! Printing, in NumPy's layout.

use core::fmt::{self, Debug, Display, Formatter, Write};

use super::kinds::Storage;
use super::{Source, TensorBase};
use crate::element::downcast_ref;
use crate::layout::PerAxis;
use crate::shape::Shape;
use crate::storage::Strided;

/// Above this many elements, only the ends of each axis are shown.
const ELIDE_ABOVE: usize = 1000;
const ENDS: usize = 3;
const LINE_WIDTH: usize = 75;

/// A shape type's lengths, as in `[dyn, 3]`.
pub(crate) struct Lens<'a>(pub(crate) &'a [Option<usize>]);

impl Display for Lens<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let entry = |len: Option<usize>| {
            fmt::from_fn(move |f| if let Some(len) = len { write!(f, "{len}") } else { f.write_str("dyn") })
        };
        f.debug_list().entries(self.0.iter().map(|&len| entry(len))).finish()
    }
}

struct Printer<'a> {
    dims: &'a [usize],
    elide: bool,
    precision: Option<usize>,
    element: &'a dyn Fn(&[usize], &mut Formatter<'_>) -> fmt::Result,
}

struct CharCount(usize);

impl Write for CharCount {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.chars().count();
        Ok(())
    }
}

impl Printer<'_> {
    /// The positions of an axis that are shown, with `None` for the gap.
    fn shown(&self, axis: usize) -> impl Iterator<Item = Option<usize>> + use<> {
        let len = self.dims[axis];
        let (front, back) = if self.elide && len > 2 * ENDS { (ENDS, len - ENDS) } else { (len, len) };
        (0..front).map(Some).chain((front < back).then_some(None)).chain((back..len).map(Some))
    }

    fn write_element(&self, out: &mut dyn Write, index: &[usize]) -> fmt::Result {
        let element = fmt::from_fn(|f| (self.element)(index, f));
        match self.precision {
            Some(precision) => write!(out, "{element:.precision$}"),
            None => write!(out, "{element}"),
        }
    }

    fn widest(&self, index: &mut PerAxis<usize>) -> Result<usize, fmt::Error> {
        if index.len() == self.dims.len() {
            let mut count = CharCount(0);
            return self.write_element(&mut count, index).map(|()| count.0);
        }
        self.shown(index.len()).flatten().try_fold(0, |widest, at| {
            index.push(at);
            let width = self.widest(index)?;
            index.pop();
            Ok(widest.max(width))
        })
    }

    fn write(&self, f: &mut Formatter<'_>, index: &mut PerAxis<usize>, width: usize) -> fmt::Result {
        let (axis, rank) = (index.len(), self.dims.len());
        if axis == rank {
            // A format's own width cannot pass 65,535.
            (self.widest(index)?..width).try_for_each(|_| f.write_char(' '))?;
            return self.write_element(f, index);
        }
        let per_line = (LINE_WIDTH.saturating_sub(rank) / (width + 1)).max(1);
        f.write_str("[")?;
        for (count, at) in self.shown(axis).enumerate() {
            let newlines = if axis + 1 < rank { rank - axis - 1 } else { usize::from(count % per_line == 0) };
            if count > 0 {
                write!(f, "{:\n<2$}{:3$}", "", "", newlines, if newlines > 0 { axis + 1 } else { 1 })?;
            }
            let Some(at) = at else {
                f.write_str("...")?;
                continue;
            };
            index.push(at);
            self.write(f, index, width)?;
            index.pop();
        }
        f.write_str("]")
    }
}

fn print<T>(
    f: &mut Formatter<'_>,
    tensor: &Strided<'_, T>,
    whole: bool,
    element: fn(&T, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    let len = tensor.layout().len();
    if len == 0 {
        return f.write_str("[]");
    }
    let printer = Printer {
        dims: tensor.dims(),
        elide: len > ELIDE_ABOVE && !whole,
        precision: f.precision(),
        element: &|index, f| element(tensor.get(index).ok_or(fmt::Error)?, f),
    };
    let index = &mut PerAxis::new();
    let width = printer.widest(index)?.max(f.width().unwrap_or(0));
    printer.write(f, index, width)
}

/// A float's `Display` drops the point of `1.0`, and spells `1e-30` with thirty zeros.
fn display<T: Display>(element: &T, f: &mut Formatter<'_>) -> fmt::Result {
    match (downcast_ref::<T, f32>(element), downcast_ref::<T, f64>(element)) {
        (Some(single), _) => Debug::fmt(single, f),
        (_, Some(double)) => Debug::fmt(double, f),
        _ => element.fmt(f),
    }
}

macro_rules! formats {
    ([$($generics:tt)*] $tensor:ty) => {
        /// Prints as NumPy does. Above 1,000 elements only the ends of each axis are shown, unless the format is `{:#}`.
        /// A width and a precision apply to each element.
        ///
        /// ```
        /// # use shapebound::prelude::*;
        /// assert_eq!(format!("{:.1}", tensor![[1.0, 2.5], [-30.0, 4.0]]), "[[  1.0   2.5]\n [-30.0   4.0]]");
        /// ```
        impl<T: Display, $($generics)*> Display for $tensor {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(f, &self.strided(), f.alternate(), display)
            }
        }

        /// Prints as `Display` does, and then the shape. It always elides, since `dbg!` uses `{:#?}`.
        impl<T: Debug, $($generics)*> Debug for $tensor {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(f, &self.strided(), false, T::fmt)?;
                f.write_fmt(format_args!(", shape {:?}", self.lengths().as_ref()))
            }
        }
    };
}
formats!([S: Shape, K: Storage<T, S>] TensorBase<T, S, K>);
#[cfg(feature = "alloc")]
formats!([K: super::kinds::DynStorage<T>] super::DynBase<T, K>);
