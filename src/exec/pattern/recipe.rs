//! The patterns of `rearrange` and `reduce`: parsing them, and giving their names lengths. All of it can run in the
//! compiler.

use super::UNKNOWN;
use super::fault::{Fault, LONGEST, Span, attempt};

/// The most names and numbers in a pattern, and the most axes on a side. A set of names is a `u64`.
pub(crate) const MOST_NAMES: usize = 64;

/// Where a name's length comes from.
#[derive(Clone, Copy)]
pub(crate) enum Length {
    /// What the others of its axis leave.
    Open,
    Number(usize),
    /// The position of a length that is given beside the pattern.
    Given(usize),
    Ellipsis,
}

/// In place of a name's group, on a side that lacks it.
pub(crate) const ABSENT: u8 = u8::MAX;

/// A name, a number other than 1, or `...`.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    span: Span,
    pub(crate) length: Length,
    /// Its group on the left, and on the right.
    pub(crate) groups: [u8; 2],
}

/// One axis of the operand or the result, or a `...` outside brackets.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) names: u64,
    span: Span,
}

pub(crate) struct Side {
    pub(crate) groups: [Group; MOST_NAMES],
    rank: usize,
    /// The group that is a `...` outside brackets.
    pub(crate) ellipsis: Option<usize>,
    /// The names, as they are written.
    pub(crate) order: [u8; MOST_NAMES],
    pub(crate) count: usize,
    span: Span,
}

impl Side {
    const EMPTY: Self = Self {
        groups: [Group { names: 0, span: Span::NONE }; MOST_NAMES],
        rank: 0,
        ellipsis: None,
        order: [0; MOST_NAMES],
        count: 0,
        span: Span::NONE,
    };

    /// The number of axes beside those of `...`.
    pub(crate) const fn named(&self) -> usize {
        self.rank - self.ellipsis.is_some() as usize
    }
}

/// A parsed pattern of `rearrange` or `reduce`. Names are numbered as they first come, so the input's are in order.
pub struct Recipe<'t> {
    pub(crate) text: &'t str,
    pub(crate) names: [Name; MOST_NAMES],
    pub(crate) count: usize,
    /// The names whose length is [`Length::Open`].
    open: u64,
    pub(crate) input: Side,
    pub(crate) output: Side,
}

impl<'t> Recipe<'t> {
    pub(crate) const EMPTY: Self = Self {
        text: "",
        names: [Name { span: Span::NONE, length: Length::Open, groups: [ABSENT; 2] }; MOST_NAMES],
        count: 0,
        open: 0,
        input: Side::EMPTY,
        output: Side::EMPTY,
    };

    /// `given` has the names of the lengths beside the pattern. One that `reduces` may drop names, and add none.
    pub(crate) const fn parse(text: &'t str, given: &[&'t str], reduces: bool) -> Result<Self, Fault<'t>> {
        let (mut recipe, mut at, end) = (Self { text, ..Self::EMPTY }, 0, text.len());
        if end > LONGEST {
            return Err(Fault::too_long(text));
        }
        recipe.input = attempt!(recipe.parse_side(&mut at, 0));
        if at == end {
            return Err(Fault::at(text, Span::new(at, at), "expected `->`, and the axes of the result"));
        }
        at += 2;
        recipe.output = attempt!(recipe.parse_side(&mut at, 1));
        if at < end {
            return Err(Fault::at(text, Span::new(at, at + 2), "a pattern has only one arrow"));
        }
        attempt!(recipe.take_given(given));
        attempt!(recipe.check_sides(reduces));
        attempt!(recipe.check_splits());
        Ok(recipe)
    }

    /// Reads up to an arrow or the end. `which` is 0 on the left and 1 on the right.
    const fn parse_side(&mut self, at: &mut usize, which: usize) -> Result<Side, Fault<'t>> {
        let (text, bytes, len) = (self.text, self.text.as_bytes(), self.text.len());
        let (mut side, mut bracket, mut side_start) = (Side::EMPTY, None, *at);
        while *at < len {
            let (start, byte, mut end) = (*at, bytes[*at], *at + 1);
            match byte {
                b' ' | b'\t'..=b'\r' => {
                    side_start += (side_start == start) as usize;
                    *at = end;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => {
                    while end < len && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
                        end += 1;
                    }
                }
                b'(' | b')' => {}
                b'.' if start + 2 < len && bytes[start + 1] == b'.' && bytes[start + 2] == b'.' => end += 2,
                b'-' if end < len && bytes[end] == b'>' => break,
                _ => {
                    let words = "expected a name, a number, a bracket, `...` or `->`";
                    return Err(Fault::at(text, Span::character(text, start), words));
                }
            }
            *at = end;
            let span = Span { start: start as u16, end: end as u16 };
            if bracket.is_none() {
                if side.rank == MOST_NAMES {
                    return Err(Fault::limit(text, span, "the limit is # axes on a side", MOST_NAMES));
                }
                side.groups[side.rank].span = span;
                side.rank += 1;
            }
            let group = side.rank - 1;
            match (byte, bracket) {
                (b'(', None) => bracket = Some(span),
                (b'(', Some(_)) => return Err(Fault::at(text, span, "brackets do not nest")),
                (b')', None) => return Err(Fault::at(text, span, "this closes no bracket")),
                (b')', Some(_)) => (side.groups[group].span.end, bracket) = (span.end, None),
                (b'.', Some(_)) if which == 0 => {
                    return Err(Fault::at(text, span, "one axis cannot be split into an unknown number of axes"));
                }
                _ => {
                    let Some(name) = attempt!(self.intern(bytes, span)) else { continue };
                    if self.names[name].groups[which] != ABSENT {
                        return Err(Fault::at(text, span, "this comes twice on one side"));
                    }
                    if let (b'.', None) = (byte, bracket) {
                        side.ellipsis = Some(group);
                    }
                    self.names[name].groups[which] = group as u8;
                    side.groups[group].names |= 1 << name;
                    side.order[side.count] = name as u8;
                    side.count += 1;
                }
            }
        }
        if let Some(opened) = bracket {
            return Err(Fault::at(text, opened, "this bracket is not closed"));
        }
        side.span = Span::new(side_start, *at);
        Ok(side)
    }

    /// The number of a name. Each number in the pattern is a name of its own, except that 1 is none.
    const fn intern(&mut self, bytes: &[u8], span: Span) -> Result<Option<usize>, Fault<'t>> {
        let length = match bytes[span.start as usize] {
            b'0'..=b'9' => match usize::from_str_radix(span.of(self.text), 10) {
                Ok(1) => return Ok(None),
                Ok(number) if number > 1 && number <= isize::MAX as usize => Length::Number(number),
                _ => return Err(Fault::at(self.text, span, "expected a name, or a length of at least 1")),
            },
            first => match self.find(bytes, bytes, span.start as usize, span.end as usize) {
                Some(name) => return Ok(Some(name)),
                None if first == b'.' => Length::Ellipsis,
                None => Length::Open,
            },
        };
        if self.count == MOST_NAMES {
            return Err(Fault::limit(self.text, span, "the limit is # names and numbers", MOST_NAMES));
        }
        self.open |= (matches!(length, Length::Open) as u64) << self.count;
        self.names[self.count] = Name { span, length, groups: [ABSENT; 2] };
        self.count += 1;
        Ok(Some(self.count - 1))
    }

    /// The name that is spelt as `word[start..end]`. `own` are the bytes of the pattern.
    const fn find(&self, own: &[u8], word: &[u8], start: usize, end: usize) -> Option<usize> {
        let mut name = 0;
        while name < self.count {
            let (mut here, last, mut there) = (self.names[name].span.start, self.names[name].span.end, start);
            while here < last && there < end && own[here as usize] == word[there] {
                here += 1;
                there += 1;
            }
            if here == last && there == end {
                return Some(name);
            }
            name += 1;
        }
        None
    }

    const fn take_given(&mut self, mut given: &[&'t str]) -> Result<(), Fault<'t>> {
        let mut position = 0;
        while let [word, rest @ ..] = given {
            let words = match self.find(self.text.as_bytes(), word.as_bytes(), 0, word.len()) {
                Some(name) if matches!(self.names[name].length, Length::Open) => {
                    self.names[name].length = Length::Given(position);
                    self.open &= !(1 << name);
                    (given, position) = (rest, position + 1);
                    continue;
                }
                Some(name) if matches!(self.names[name].length, Length::Given(_)) => "it is given twice",
                _ => "the pattern has no such name",
            };
            return Err(Fault::of_given(self.text, word, words));
        }
        Ok(())
    }

    const fn check_sides(&self, reduces: bool) -> Result<(), Fault<'t>> {
        let mut next = 0;
        while next < self.count {
            let Name { span, length, groups } = self.names[next];
            next += 1;
            let words = match (groups, length) {
                ([_, ABSENT], _) if reduces => continue,
                ([_, ABSENT], Length::Number(_)) => "a number has no place on the right: name it, or use `reduce`",
                ([_, ABSENT], _) => "this is on the left only: put it on the right too, or use `reduce`",
                ([ABSENT, _], Length::Ellipsis) => "this is on the right only",
                ([ABSENT, _], _) if reduces => "this is on the right only, and a reduction adds no axis but `1`",
                ([ABSENT, _], Length::Open) => "this is on the right only: to repeat along it, give its length",
                _ => continue,
            };
            return Err(Fault::at(self.text, span, words));
        }
        Ok(())
    }

    const fn check_splits(&self) -> Result<(), Fault<'t>> {
        let mut index = 0;
        while index < self.input.rank {
            let Group { names, span } = self.input.groups[index];
            let open = names & self.open;
            if open != 0 && open & (open - 1) != 0 {
                return Err(Fault::at(self.text, span, "give the lengths of all but one of these names"));
            }
            index += 1;
        }
        Ok(())
    }

    /// The length of each name, for an operand of the lengths `dims`. That of `...` is the product of its axes.
    pub(crate) const fn bind(&self, dims: &[usize], given: &[usize]) -> Result<[usize; MOST_NAMES], Fault<'t>> {
        let (text, input, named) = (self.text, &self.input, self.input.named());
        if dims.len() < named || (dims.len() > named && input.ellipsis.is_none()) {
            return Err(Fault::misfit(text, input.span, "this names # axes, not #", [named, dims.len()]));
        }
        let (mut lens, mut name) = ([1; MOST_NAMES], 0);
        while name < self.count {
            match self.names[name].length {
                Length::Number(len) => lens[name] = len,
                Length::Given(position) => lens[name] = given[position],
                Length::Open | Length::Ellipsis => {}
            }
            name += 1;
        }
        let (mut index, mut axis) = (0, 0);
        while index < input.rank {
            let group = input.groups[index];
            if matches!(input.ellipsis, Some(at) if at == index) {
                let (name, end) = (group.names.trailing_zeros() as usize, axis + dims.len() - named);
                while axis < end {
                    (lens[name], axis) = (times(lens[name], dims[axis]), axis + 1);
                }
            } else {
                let (len, known, open) = (dims[axis], product(&lens, group.names), group.names & self.open);
                let is_known = len != UNKNOWN && known != UNKNOWN;
                if is_known && open == 0 && len != known {
                    return Err(Fault::misfit(text, group.span, "the length here is #, not #", [len, known]));
                }
                if open != 0 && (known == 0 || (is_known && !len.is_multiple_of(known))) {
                    return Err(Fault::misfit(text, group.span, "cannot divide the length # by #", [len, known]));
                }
                if open != 0 {
                    lens[open.trailing_zeros() as usize] = if is_known { len / known } else { UNKNOWN };
                }
                axis += 1;
            }
            index += 1;
        }
        Ok(lens)
    }

    /// The length of an axis of the result, from the operand's lengths and what [`Self::bind`] gave.
    pub(crate) const fn output_len(&self, dims: &[usize], lens: &[usize; MOST_NAMES], axis: usize) -> usize {
        let group = match (self.input.ellipsis, self.output.ellipsis) {
            (Some(from), Some(to)) if axis >= to => {
                let spread = dims.len() - self.input.named();
                if axis < to + spread {
                    return dims[from + axis - to];
                }
                axis + 1 - spread
            }
            _ => axis,
        };
        product(lens, self.output.groups[group].names)
    }

    pub(crate) const fn output_rank(&self, input_rank: usize) -> usize {
        self.output.named() + if self.output.ellipsis.is_some() { input_rank - self.input.named() } else { 0 }
    }
}

/// An overflow gives a number that is too large for any axis, and is not `UNKNOWN`.
const fn times(a: usize, b: usize) -> usize {
    match a.checked_mul(b) {
        _ if a == UNKNOWN || b == UNKNOWN => UNKNOWN,
        Some(product) if product != UNKNOWN => product,
        _ => UNKNOWN - 1,
    }
}

const fn product(lens: &[usize; MOST_NAMES], mut names: u64) -> usize {
    let mut product = 1;
    while names != 0 {
        (product, names) = (times(product, lens[names.trailing_zeros() as usize]), names & (names - 1));
    }
    product
}
