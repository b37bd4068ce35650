//! Printing, in NumPy's layout.

use core::fmt::{self, Debug, Display, Formatter, Write};

use super::kinds::Storage;
use super::{Source, TensorBase};
use crate::layout::PerAxis;
use crate::shape::Shape;
use crate::storage::Strided;
use crate::storage::downcast_ref;

/// Above this many elements, only the ends of each axis are shown.
const ELIDE_ABOVE: usize = 1000;
const ENDS: usize = 3;
/// With many axes even their ends are too many, and the first axes show less.
const MOST_SHOWN: usize = 10_000;
/// `{:#}` shows no more than this of a broadcast view, whose length no memory bounds.
const MOST_REPEATED: usize = 100_000_000;
/// Above this many axes, those of length one get no brackets. Fewer than this can be longer.
const MOST_AXES: usize = 64;
const LINE_WIDTH: usize = 75;

/// A shape type's lengths, as in `[dyn, 3]`.
pub(crate) struct ShapeText<'a>(pub(crate) &'a [Option<usize>]);

impl Display for ShapeText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let entry = |len: Option<usize>| {
            fmt::from_fn(move |f| if let Some(len) = len { write!(f, "{len}") } else { f.write_str("dyn") })
        };
        f.debug_list().entries(self.0.iter().map(|&len| entry(len))).finish()
    }
}

/// The positions of an axis that are shown: `..front` and `back..len`.
#[derive(Clone, Copy, Default)]
struct Shown {
    front: usize,
    back: usize,
    len: usize,
}

impl Shown {
    fn ends(len: usize, front: usize, back: usize) -> Self {
        if len - back.min(len) > front { Self { front, back: len - back, len } } else { Self::all(len) }
    }

    fn all(len: usize) -> Self {
        Self { front: len, back: len, len }
    }

    fn count(&self) -> usize {
        self.front + (self.len - self.back)
    }
}

fn elided(dims: &[usize]) -> PerAxis<Shown> {
    let mut axes: PerAxis<_> = dims.iter().map(|&len| Shown::ends(len, ENDS, ENDS)).collect();
    // First and last, and then only the first.
    for back in [1, 0] {
        for axis in 0..axes.len() {
            if axes.iter().map(Shown::count).product::<usize>() > MOST_SHOWN {
                axes[axis] = Shown::ends(dims[axis], 1, back);
            }
        }
    }
    axes
}

enum Piece<'a> {
    Open,
    Close,
    /// What separates two items of an axis.
    Space {
        axis: usize,
    },
    Gap,
    Element {
        index: &'a [usize],
    },
}

/// Visits the pieces of the text in order.
fn walk(axes: &[Shown], visit: &mut dyn FnMut(Piece<'_>) -> fmt::Result) -> fmt::Result {
    let mut index = PerAxis::new();
    loop {
        while index.len() < axes.len() {
            visit(Piece::Open)?;
            index.push(0);
        }
        visit(Piece::Element { index: &index })?;
        loop {
            let Some(at) = index.pop() else { return Ok(()) };
            let (axis, mut next) = (index.len(), at + 1);
            let Shown { front, back, len } = axes[axis];
            if next == front && front < back {
                visit(Piece::Space { axis })?;
                visit(Piece::Gap)?;
                next = back;
            }
            if next < len {
                visit(Piece::Space { axis })?;
                index.push(next);
                break;
            }
            visit(Piece::Close)?;
        }
    }
}

struct Printer<'a> {
    axes: &'a [Shown],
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
    fn write_element(&self, out: &mut dyn Write, index: &[usize]) -> fmt::Result {
        let element = fmt::from_fn(|f| (self.element)(index, f));
        match self.precision {
            Some(precision) => write!(out, "{element:.precision$}"),
            None => write!(out, "{element}"),
        }
    }

    fn width_of(&self, index: &[usize]) -> Result<usize, fmt::Error> {
        let mut count = CharCount(0);
        self.write_element(&mut count, index).map(|()| count.0)
    }

    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut width = f.width().unwrap_or(0);
        walk(self.axes, &mut |piece| match piece {
            Piece::Element { index } => self.width_of(index).map(|own| width = width.max(own)),
            _ => Ok(()),
        })?;

        let rank = self.axes.len();
        let per_line = (LINE_WIDTH.saturating_sub(rank) / (width + 1)).max(1);
        let mut in_row = 0;
        walk(self.axes, &mut |piece| match piece {
            Piece::Open => {
                in_row = 0;
                f.write_str("[")
            }
            Piece::Close => f.write_str("]"),
            Piece::Space { axis } => {
                in_row += 1;
                let newlines = if axis + 1 < rank { rank - axis - 1 } else { usize::from(in_row % per_line == 0) };
                write!(f, "{:\n<2$}{:3$}", "", "", newlines, if newlines > 0 { axis + 1 } else { 1 })
            }
            Piece::Gap => f.write_str("..."),
            Piece::Element { index } => {
                // A format's own width cannot pass 65,535.
                (self.width_of(index)?..width).try_for_each(|_| f.write_char(' '))?;
                self.write_element(f, index)
            }
        })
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
    let mut tensor = tensor.clone();
    if tensor.dims().len() > MOST_AXES {
        let longer: PerAxis<_> = tensor.dims().iter().copied().filter(|&len| len > 1).collect();
        tensor.relayout().reshape("fmt", &longer).map_err(|_| fmt::Error)?;
    }
    let dims = tensor.dims();
    let whole = whole && (len <= MOST_REPEATED || tensor.layout().without_repeats().len() == len);
    let axes = if whole || len <= ELIDE_ABOVE { dims.iter().copied().map(Shown::all).collect() } else { elided(dims) };
    let element = &|index: &[usize], f: &mut Formatter<'_>| element(tensor.get(index).ok_or(fmt::Error)?, f);
    Printer { axes: &axes, precision: f.precision(), element }.write(f)
}

fn print_shape(f: &mut Formatter<'_>, dims: &[usize]) -> fmt::Result {
    match dims.len() {
        ..=MOST_AXES => write!(f, ", shape {dims:?}"),
        rank => write!(f, ", shape of {rank} axes that starts {:?}", &dims[..2 * ENDS]),
    }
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
        /// Prints as NumPy does. A width and a precision apply to each element.
        ///
        /// Above 1,000 elements only the ends of each axis are shown, and at most 10,000 elements. `{:#}` shows them all,
        /// except in a broadcast view of more than 100 million. Above 64 axes, those of length one get no brackets.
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
                print_shape(f, self.lengths().as_ref())
            }
        }
    };
}
formats!([S: Shape, K: Storage<T, S>] TensorBase<T, S, K>);
#[cfg(feature = "alloc")]
formats!([K: super::kinds::DynStorage<T>] super::DynBase<T, K>);
