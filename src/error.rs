//! The error type.

use core::fmt::{self, Debug, Display};

/// The result of an operation that data can make fail.
///
/// ```
/// # use shapebound::prelude::*;
/// fn pair(values: Vec<u8>) -> shapebound::Result<Tensor<u8, shape![2]>> {
///     Ok(Tensor::from_vec(values)?)
/// }
/// assert!(pair(vec![7]).is_err());
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// The cause of an [`Error`].
///
/// ```
/// # use shapebound::{ErrorKind, prelude::*};
/// let error = DynTensor::from_vec(vec![1, 2, 3], &[2, 2]).unwrap_err();
/// assert_eq!(error.error().kind(), ErrorKind::Shape);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Lengths break the operation's rule, or their product overflows.
    Shape,
    /// An axis is missing or repeated.
    Axis,
    /// A position or range is outside its axis.
    Index,
    /// There is no element to choose from.
    Empty,
    /// An integer divisor is zero.
    DivideByZero,
    /// An argument is outside the values that the operation takes, such as a step of zero.
    Argument,
    /// There is not enough memory for the result.
    OutOfMemory,
    /// A file does not exist.
    NotFound,
    /// A file has no tensor of that name.
    MissingTensor,
    /// The system refused to read or write a file.
    Io,
    /// A file is damaged, or is not laid out as the operation needs.
    Format,
    /// A stored element type is not the one asked for, or a format has no such type.
    ElementType,
    /// A file passes a stated limit on size.
    Limit,
    /// A matrix has no inverse, as far as its element type can tell.
    Singular,
    /// A matrix is not positive definite, as far as its element type can tell.
    NotPositiveDefinite,
    /// A matrix holds NaN or infinity, or a solution would.
    NotFinite,
    /// The iteration for eigenvalues or singular values did not settle.
    NoConvergence,
}

/// Why an operation failed. It prints as one line with the operation, the rule, and the shapes or the index.
///
/// In a message of more than 1,000 bytes, the middle of each long list or name is left out.
///
/// ```
/// # use shapebound::prelude::*;
/// let a = tensor![1, 2, 3].into_dyn();
/// assert_eq!(a.sum(1).unwrap_err().to_string(), "sum: shape [3] has no axis 1");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    operation: &'static str,
    detail: Detail,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, operation: &'static str, detail: fmt::Arguments<'_>) -> Self {
        Self { kind, operation, detail: crate::indirect::indirect!(Detail::new, detail) }
    }

    /// The cause, for a program to match on.
    ///
    /// ```
    /// # use shapebound::{ErrorKind, prelude::*};
    /// assert_eq!(tensor![1].into_dyn().sum(1).unwrap_err().kind(), ErrorKind::Axis);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.operation, self.detail.as_str())
    }
}

/// `unwrap` and `main` print with `Debug`, so it reads as well as `Display`.
impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.kind)
    }
}

impl core::error::Error for Error {}

/// A message with no arguments is borrowed, so that inline tensors fail without allocating.
#[cfg(feature = "alloc")]
#[derive(Clone, PartialEq, Eq)]
struct Detail(alloc::borrow::Cow<'static, str>);

#[cfg(feature = "alloc")]
impl Detail {
    fn new(detail: fmt::Arguments<'_>) -> Self {
        Self(detail.as_str().map_or_else(|| Self::bounded(alloc::fmt::format(detail)).into(), Into::into))
    }

    /// Shortens lists of numbers, then long words, and only then the whole, so that the words between them stay.
    fn bounded(mut text: alloc::string::String) -> alloc::string::String {
        const MOST_BYTES: usize = 1000;
        let runs: [(fn(char) -> bool, usize); 3] =
            [(|c| c.is_ascii_digit() || ", -".contains(c), 100), (|c| c != ' ', 160), (|_| true, MOST_BYTES)];
        for (belongs, most) in runs {
            if text.len() > MOST_BYTES {
                text = text.split_inclusive(|c| !belongs(c)).map(|run| Self::ends(run, most)).collect();
            }
        }
        text
    }

    /// At most `most` bytes, from both ends. No part of a number is left to look like another number.
    fn ends(text: &str, most: usize) -> alloc::borrow::Cow<'_, str> {
        if text.len() <= most {
            return text.into();
        }
        let (kept, is_digit) = ((most - "...".len()) / 2, |c: char| c.is_ascii_digit());
        let (front, back) = (text.floor_char_boundary(kept), text.ceil_char_boundary(text.len() - kept));
        [text[..front].trim_end_matches(is_digit), "...", text[back..].trim_start_matches(is_digit)].concat().into()
    }

    fn as_str(&self) -> &str {
        &self.0
    }
}

/// With no allocator, a message is cut to what fits.
#[cfg(not(feature = "alloc"))]
#[derive(Clone, PartialEq, Eq)]
struct Detail(tinyvec::ArrayVec<[u8; 100]>);

#[cfg(not(feature = "alloc"))]
impl Detail {
    fn new(detail: fmt::Arguments<'_>) -> Self {
        let mut text = Self(tinyvec::ArrayVec::new());
        // An error here only says that the buffer is full.
        let _ = fmt::write(&mut text, detail);
        text
    }

    fn as_str(&self) -> &str {
        core::str::from_utf8(&self.0).unwrap_or_default()
    }
}

#[cfg(not(feature = "alloc"))]
impl fmt::Write for Detail {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.capacity() - self.0.len());
        self.0.extend_from_slice(&text.as_bytes()[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// The error of a conversion that consumes elements. It hands them back, and `?` turns it into an [`Error`].
///
/// Converting a view loses nothing, and gives a plain `Error`: one that held the borrow could not become a `Box<dyn Error>`.
///
/// ```
/// # use shapebound::prelude::*;
/// let rejected = Tensor::<u8, shape![2, 2]>::from_vec(vec![1, 2, 3]).unwrap_err();
/// assert_eq!(rejected.error().to_string(), "from_vec: shape [2, 2] holds 4 elements, not 3");
/// assert_eq!(rejected.into_inner(), [1, 2, 3]);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Rejected<V> {
    error: Error,
    input: V,
}

impl<V> Rejected<V> {
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    pub(crate) fn new(error: Error, input: V) -> Self {
        Self { error, input }
    }

    /// Why the input was refused.
    ///
    /// ```
    /// # use shapebound::{ErrorKind, prelude::*};
    /// let rejected = Tensor::<u8, shape![2]>::from_vec(vec![7]).unwrap_err();
    /// assert_eq!(rejected.error().kind(), ErrorKind::Shape);
    /// ```
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The input, as it was.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let rejected = Tensor::<u8, shape![2]>::from_vec(vec![7]).unwrap_err();
    /// assert_eq!(rejected.into_inner(), [7]);
    /// ```
    pub fn into_inner(self) -> V {
        self.input
    }
}

impl<V> From<Rejected<V>> for Error {
    fn from(rejected: Rejected<V>) -> Self {
        rejected.error
    }
}

impl<V> Display for Rejected<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.error, f)
    }
}

impl<V> Debug for Rejected<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.error, f)
    }
}

impl<V> core::error::Error for Rejected<V> {}

/// Makes an [`Error`]: `error!(Axis, op, "shape {dims:?} has no axis {axis}")`.
macro_rules! error {
    ($kind:ident, $operation:expr, $($detail:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, $operation, format_args!($($detail)+))
    };
}
pub(crate) use error;

/// For operators and fixed-shape methods, whose failures are bugs in the caller.
pub(crate) trait OrPanic<T> {
    /// Panics with the error's text, at the user's line.
    #[track_caller]
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T> {
    #[inline(always)]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => fail(error),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn fail(error: Error) -> ! {
    panic!("{error}")
}
