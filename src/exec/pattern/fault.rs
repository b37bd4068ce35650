//! What is wrong with a pattern, in a form that constant evaluation and a running program can both put into words.

use core::fmt::{self, Display};

use crate::error::{Error, ErrorKind};

/// The longest pattern, in bytes.
pub(crate) const LONGEST: usize = 512;

/// A run of a pattern's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(super) start: u16,
    pub(super) end: u16,
}

impl Span {
    pub(crate) const NONE: Self = Self::new(0, 0);

    pub(crate) const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u16, end: end as u16 }
    }

    /// The character that starts at `start`, which may take several bytes.
    pub(super) const fn character(text: &str, start: usize) -> Self {
        Self::new(start, text.ceil_char_boundary(start + 1))
    }

    pub(super) const fn start(self) -> usize {
        self.start as usize
    }

    pub(super) const fn of(self, text: &str) -> &str {
        text.split_at(self.end as usize).0.split_at(self.start as usize).1
    }
}

#[derive(Clone, Copy)]
enum Place<'t> {
    Within(Span),
    /// The name of a length that is given beside the pattern.
    Given(&'t str),
    /// The pattern is too long to quote whole.
    Overflow,
}

#[derive(Clone, Copy)]
pub(crate) struct Fault<'t> {
    kind: ErrorKind,
    pattern: &'t str,
    place: Place<'t>,
    /// Each `#` stands for the next of the numbers.
    words: &'static str,
    numbers: [usize; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Piece<'t> {
    Words(&'t str),
    /// The user's own text.
    Quoted(&'t str),
    Number(usize),
}

impl<'t> Fault<'t> {
    /// A fault of the pattern itself.
    pub(crate) const fn at(pattern: &'t str, span: Span, words: &'static str) -> Self {
        Self { kind: ErrorKind::Argument, pattern, place: Place::Within(span), words, numbers: [0; 2] }
    }

    pub(crate) const fn of_given(pattern: &'t str, name: &'t str, words: &'static str) -> Self {
        Self { place: Place::Given(name), ..Self::at(pattern, Span::NONE, words) }
    }

    /// A sound pattern that the operands do not fit.
    pub(super) const fn misfit(pattern: &'t str, span: Span, words: &'static str, numbers: [usize; 2]) -> Self {
        Self { kind: ErrorKind::Shape, ..Self::at(pattern, span, words).with(numbers) }
    }

    pub(super) const fn limit(pattern: &'t str, span: Span, words: &'static str, most: usize) -> Self {
        Self { kind: ErrorKind::Limit, ..Self::at(pattern, span, words).with([most, 0]) }
    }

    pub(super) const fn too_long(pattern: &'t str) -> Self {
        let start = pattern.split_at(pattern.floor_char_boundary(40)).0;
        let fault = Self::limit(start, Span::NONE, "it has # bytes, above the limit of #", 0);
        Self { place: Place::Overflow, ..fault.with([pattern.len(), LONGEST]) }
    }

    pub(crate) const fn with(self, numbers: [usize; 2]) -> Self {
        Self { numbers, ..self }
    }

    /// The message, in order.
    pub(crate) const fn pieces(&self) -> [Piece<'t>; 12] {
        use Piece::{Number, Quoted, Words};
        const NOTHING: Piece<'_> = Words("");
        let [a, b, c, d, e] = match self.place {
            Place::Within(span) if span.start() == self.pattern.len() => {
                [Words("\", at its end: "), NOTHING, NOTHING, NOTHING, NOTHING]
            }
            Place::Within(span) if span.start == span.end => {
                [Words("\", at column "), Number(span.start() + 1), Words(": "), NOTHING, NOTHING]
            }
            Place::Within(span) => {
                let quoted = Quoted(span.of(self.pattern).trim_ascii_end());
                [Words("\", at `"), quoted, Words("` in column "), Number(span.start() + 1), Words(": ")]
            }
            Place::Given(name) => [Words("\", at the length `"), Quoted(name), Words("`: "), NOTHING, NOTHING],
            Place::Overflow => [Words("\" and so on: "), NOTHING, NOTHING, NOTHING, NOTHING],
        };
        let mut pieces = [NOTHING; 12];
        *pieces.first_chunk_mut().unwrap() = [Words("pattern \""), Quoted(self.pattern), a, b, c, d, e];
        let (mut rest, mut at, mut numbers) = (self.words, 0, 0);
        while at < rest.len() {
            if rest.as_bytes()[at] == b'#' {
                pieces[7 + 2 * numbers] = Words(rest.split_at(at).0);
                pieces[8 + 2 * numbers] = Number(self.numbers[numbers]);
                (rest, at, numbers) = (rest.split_at(at + 1).1, 0, numbers + 1);
            } else {
                at += 1;
            }
        }
        pieces[11] = Words(rest);
        pieces
    }

    #[cfg(feature = "alloc")]
    #[cold]
    pub(crate) fn error(self, op: &'static str) -> Error {
        Error::new(self.kind, op, format_args!("{self}"))
    }

    /// The error, with the shape of the operand at fault.
    #[cold]
    pub(super) fn error_on(self, op: &'static str, dims: &[usize]) -> Error {
        Error::new(self.kind, op, format_args!("{self}; the operand has shape {dims:?}"))
    }
}

impl Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().iter().try_for_each(|piece| match piece {
            Piece::Words(words) => f.write_str(words),
            Piece::Quoted(text) => write!(f, "{}", text.escape_debug()),
            Piece::Number(number) => write!(f, "{number}"),
        })
    }
}

/// `?`, for a `const fn`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(fault) => return Err(fault),
        }
    };
}
pub(super) use attempt;
