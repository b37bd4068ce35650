//! The patterns of `rearrange` and `reduce`: parsing them, and giving their names lengths. All of it can run in the
//! compiler.

use super::fault::{Fault, LONGEST, Span, attempt};
use super::{UNKNOWN, bit, has_at};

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

/// A name, a number other than 1, or `...`.
#[derive(Clone, Copy)]
struct Name {
    span: Span,
    length: Length,
}

/// One axis of the operand or the result, or a `...` outside brackets.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) names: u64,
    span: Span,
}

pub(crate) struct Side {
    groups: [Group; MOST_NAMES],
    rank: usize,
    /// The group that is a `...` outside brackets.
    pub(crate) ellipsis: Option<usize>,
    order: [u8; MOST_NAMES],
    pub(crate) names: u64,
    span: Span,
}

impl Side {
    const EMPTY: Self = Self {
        groups: [Group { names: 0, span: Span::NONE }; MOST_NAMES],
        rank: 0,
        ellipsis: None,
        order: [0; MOST_NAMES],
        names: 0,
        span: Span::NONE,
    };

    pub(crate) const fn groups(&self) -> &[Group] {
        self.groups.split_at(self.rank).0
    }

    /// The names, as they are written.
    pub(crate) const fn order(&self) -> &[u8] {
        self.order.split_at(self.names.count_ones() as usize).0
    }

    /// The number of axes beside those of `...`.
    pub(crate) const fn named(&self) -> usize {
        self.rank - self.ellipsis.is_some() as usize
    }
}

/// A parsed pattern of `rearrange` or `reduce`. Names are numbered as they first come, so the input's are in order.
pub struct Recipe<'t> {
    pub(crate) text: &'t str,
    names: [Name; MOST_NAMES],
    count: usize,
    pub(crate) input: Side,
    pub(crate) output: Side,
}

impl<'t> Recipe<'t> {
    pub(crate) const EMPTY: Self = Self {
        text: "",
        names: [Name { span: Span::NONE, length: Length::Open }; MOST_NAMES],
        count: 0,
        input: Side::EMPTY,
        output: Side::EMPTY,
    };

    /// `given` has the names of the lengths beside the pattern. One that `reduces` may drop names, and add none.
    pub(crate) const fn parse(text: &'t str, given: &[&'t str], reduces: bool) -> Result<Self, Fault<'t>> {
        if text.len() > LONGEST {
            return Err(Fault::too_long(text));
        }
        let (mut recipe, mut at) = (Self { text, ..Self::EMPTY }, 0);
        recipe.input = attempt!(recipe.parse_side(&mut at));
        if at == text.len() {
            return Err(Fault::at(text, Span::new(at, at), "expected `->`, and the axes of the result"));
        }
        at += "->".len();
        recipe.output = attempt!(recipe.parse_side(&mut at));
        if at < text.len() {
            return Err(Fault::at(text, Span::new(at, at + 2), "a pattern has only one arrow"));
        }
        attempt!(recipe.take_given(given));
        attempt!(recipe.check_sides(reduces));
        attempt!(recipe.check_splits());
        Ok(recipe)
    }

    /// Reads up to an arrow or the end.
    const fn parse_side(&mut self, at: &mut usize) -> Result<Side, Fault<'t>> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let (mut side, mut bracket, is_input) = (Side::EMPTY, None, *at == 0);
        let side_start = text.len() - text.split_at(*at).1.trim_ascii_start().len();
        while *at < bytes.len() && !has_at(bytes, *at, b"->") {
            let (start, byte) = (*at, bytes[*at]);
            if byte.is_ascii_whitespace() {
                *at += 1;
                continue;
            }
            *at = attempt!(token_end(text, start));
            let span = Span::new(start, *at);
            if bracket.is_none() {
                if side.rank == MOST_NAMES {
                    return Err(Fault::limit(text, span, "the limit is # axes on a side", MOST_NAMES));
                }
                side.groups[side.rank].span = span;
                side.rank += 1;
            }
            match (byte, bracket) {
                (b'(', None) => bracket = Some(start),
                (b'(', Some(_)) => return Err(Fault::at(text, span, "brackets do not nest")),
                (b')', None) => return Err(Fault::at(text, span, "this closes no bracket")),
                (b')', Some(opened)) => (side.groups[side.rank - 1].span, bracket) = (Span::new(opened, *at), None),
                (b'.', Some(_)) if is_input => {
                    return Err(Fault::at(text, span, "one axis cannot be split into an unknown number of axes"));
                }
                _ => {
                    let Some(name) = attempt!(self.intern(span)) else { continue };
                    if side.names & bit(name) != 0 {
                        return Err(Fault::at(text, span, "this comes twice on one side"));
                    }
                    if byte == b'.' && bracket.is_none() {
                        side.ellipsis = Some(side.rank - 1);
                    }
                    side.order[side.names.count_ones() as usize] = name as u8;
                    side.names |= bit(name);
                    side.groups[side.rank - 1].names |= bit(name);
                }
            }
        }
        if let Some(opened) = bracket {
            return Err(Fault::at(text, Span::new(opened, opened + 1), "this bracket is not closed"));
        }
        side.span = Span::new(side_start, *at);
        Ok(side)
    }

    /// The number of a name. Each number in the pattern is a name of its own, except that 1 is none.
    const fn intern(&mut self, span: Span) -> Result<Option<usize>, Fault<'t>> {
        let word = span.of(self.text);
        let length = match word.as_bytes()[0] {
            b'0'..=b'9' => match usize::from_str_radix(word, 10) {
                Ok(1) => return Ok(None),
                Ok(number) if number > 1 && number <= isize::MAX as usize => Length::Number(number),
                _ => return Err(Fault::at(self.text, span, "expected a name, or a length of at least 1")),
            },
            _ if self.find(word).is_some() => return Ok(self.find(word)),
            b'.' => Length::Ellipsis,
            _ => Length::Open,
        };
        if self.count == MOST_NAMES {
            return Err(Fault::limit(self.text, span, "the limit is # names and numbers", MOST_NAMES));
        }
        self.names[self.count] = Name { span, length };
        self.count += 1;
        Ok(Some(self.count - 1))
    }

    const fn find(&self, word: &str) -> Option<usize> {
        let mut name = 0;
        while name < self.count {
            let span = self.names[name].span;
            if span.len() == word.len() && has_at(self.text.as_bytes(), span.start(), word.as_bytes()) {
                return Some(name);
            }
            name += 1;
        }
        None
    }

    const fn take_given(&mut self, given: &[&'t str]) -> Result<(), Fault<'t>> {
        let mut position = 0;
        while position < given.len() {
            let words = match self.find(given[position]) {
                Some(name) if matches!(self.length(name), Length::Open) => {
                    self.names[name].length = Length::Given(position);
                    position += 1;
                    continue;
                }
                Some(name) if matches!(self.length(name), Length::Given(_)) => "it is given twice",
                _ => "the pattern has no such name",
            };
            return Err(Fault::of_given(self.text, given[position], words));
        }
        Ok(())
    }

    const fn check_sides(&self, reduces: bool) -> Result<(), Fault<'t>> {
        let mut lone = self.input.names ^ self.output.names;
        while lone != 0 {
            let name = lone.trailing_zeros() as usize;
            lone &= lone - 1;
            let words = match (self.input.names & bit(name) != 0, self.length(name)) {
                (true, _) if reduces => continue,
                (true, Length::Number(_)) => "a number has no place on the right: name it, or use `reduce`",
                (true, _) => "this is on the left only: put it on the right too, or use `reduce`",
                (false, Length::Ellipsis) => "this is on the right only",
                (false, _) if reduces => "this is on the right only, and a reduction adds no axis but `1`",
                (false, Length::Open) => "this is on the right only: to repeat along it, give its length",
                (false, _) => continue,
            };
            return Err(Fault::at(self.text, self.names[name].span, words));
        }
        Ok(())
    }

    const fn check_splits(&self) -> Result<(), Fault<'t>> {
        let mut index = 0;
        while index < self.input.rank {
            let group = self.input.groups[index];
            if self.open_in(group).count_ones() > 1 {
                return Err(Fault::at(self.text, group.span, "give the lengths of all but one of these names"));
            }
            index += 1;
        }
        Ok(())
    }

    pub(crate) const fn length(&self, name: usize) -> Length {
        self.names[name].length
    }

    /// The names of a group whose length is neither written nor given.
    pub(crate) const fn open_in(&self, group: Group) -> u64 {
        let (mut rest, mut open) = (group.names, 0);
        while rest != 0 {
            let name = rest.trailing_zeros() as usize;
            open |= if matches!(self.length(name), Length::Open) { bit(name) } else { 0 };
            rest &= rest - 1;
        }
        open
    }

    /// The length of each name, for an operand of the lengths `dims`. That of `...` is the product of its axes.
    pub(crate) const fn bind(&self, dims: &[usize], given: &[usize]) -> Result<[usize; MOST_NAMES], Fault<'t>> {
        let (text, input, named) = (self.text, &self.input, self.input.named());
        if dims.len() < named || (dims.len() > named && input.ellipsis.is_none()) {
            return Err(Fault::misfit(text, input.span, "this names # axes, not #", [named, dims.len()]));
        }
        let (mut lens, mut name) = ([1; MOST_NAMES], 0);
        while name < self.count {
            match self.length(name) {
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
                let (len, known, open) = (dims[axis], product(&lens, group.names), self.open_in(group));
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

const fn token_end(text: &str, start: usize) -> Result<usize, Fault<'_>> {
    let (bytes, mut end) = (text.as_bytes(), start + 1);
    if has_at(bytes, start, b"...") {
        return Ok(start + 3);
    }
    if bytes[start].is_ascii_alphanumeric() {
        while end < bytes.len() && (bytes[end].is_ascii_alphanumeric() || bytes[end] == b'_') {
            end += 1;
        }
    } else if !matches!(bytes[start], b'(' | b')') {
        let words = "expected a name, a number, a bracket, `...` or `->`";
        return Err(Fault::at(text, Span::character(text, start), words));
    }
    Ok(end)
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
