//! The patterns of `einsum`: parsing them, and giving their letters lengths. All of it can run in the compiler.

use super::fault::{Fault, LONGEST, Span, attempt};
use super::{UNKNOWN, bit};

pub(crate) const MOST_OPERANDS: usize = 32;
const LETTERS: usize = 52;
/// A label is a letter, in the order of ASCII, or else one of the axes that `...` stands for. A set of them is a `u64`.
pub(crate) const LABELS: usize = 64;

/// The letters of one operand, or of the result.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) labels: [u8; LETTERS],
    named: u8,
    ellipsis: Option<u8>,
    span: Span,
}

impl Term {
    const EMPTY: Self = Self { labels: [0; LETTERS], named: 0, ellipsis: None, span: Span::NONE };

    /// The number of letters.
    pub(crate) const fn named(&self) -> usize {
        self.named as usize
    }

    /// The number of letters before `...`, if it is there.
    pub(crate) const fn ellipsis(&self) -> Option<usize> {
        match self.ellipsis {
            Some(before) => Some(before as usize),
            None => None,
        }
    }

    /// The label of an axis, in a tensor of this rank. The axes of `...` line up from their last, as in broadcasting.
    #[inline]
    pub(crate) const fn label(&self, rank: usize, axis: usize) -> usize {
        let spread = rank - self.named();
        match self.ellipsis() {
            Some(before) if axis >= before + spread => self.labels[axis - spread] as usize,
            Some(before) if axis >= before => LABELS - (before + spread - axis),
            _ => self.labels[axis] as usize,
        }
    }

    /// Where a label of this term is last written.
    const fn place(&self, text: &str, label: usize) -> Span {
        let (own, start) = (self.span.of(text).as_bytes(), self.span.start());
        let mut end = own.len();
        loop {
            end -= 1;
            match label_of(own[end]) {
                Some(found) if found as usize == label => return Span::new(start + end, start + end + 1),
                None if label >= LETTERS && own[end] == b'.' => return Span::new(start + end - 2, start + end + 1),
                _ => {}
            }
        }
    }
}

const fn label_of(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        _ => None,
    }
}

/// A parsed pattern of `einsum`.
pub struct Formula<'t> {
    text: &'t str,
    inputs: [Term; MOST_OPERANDS],
    operands: usize,
    output: Term,
}

impl<'t> Formula<'t> {
    pub(crate) const EMPTY: Self =
        Self { text: "", inputs: [Term::EMPTY; MOST_OPERANDS], operands: 0, output: Term::EMPTY };

    pub(crate) const fn parse(text: &'t str, operands: usize) -> Result<Self, Fault<'t>> {
        if text.len() > LONGEST {
            return Err(Fault::too_long(text));
        }
        let mut formula = Self { text, ..Self::EMPTY };
        let mut reader = Reader { text, rest: text.as_bytes(), at: 0, seen: 0, repeated: 0 };
        loop {
            formula.inputs[formula.operands] = attempt!(reader.term(false));
            formula.operands += 1;
            let [b',', rest @ ..] = reader.rest else { break };
            if formula.operands == MOST_OPERANDS {
                return Err(Fault::limit(text, reader.here(1), "the limit is # operands", MOST_OPERANDS));
            }
            (reader.rest, reader.at) = (rest, reader.at + 1);
        }
        let inputs = Span::new(0, reader.at);
        if let [b'-', b'>', rest @ ..] = reader.rest {
            (reader.rest, reader.at) = (rest, reader.at + 2);
            formula.output = attempt!(reader.term(true));
            if let [_, ..] = reader.rest {
                return Err(Fault::at(text, reader.here(1), "a pattern has only one output"));
            }
        } else {
            formula.output = implicit_output(reader.seen & !reader.repeated, reader.at);
        }
        if formula.operands != operands {
            let fault = Fault::at(text, inputs, "the pattern is for # operands, not #");
            return Err(fault.with([formula.operands, operands]));
        }
        Ok(formula)
    }

    pub(crate) const fn text(&self) -> &'t str {
        self.text
    }

    pub(crate) const fn inputs(&self) -> &[Term] {
        self.inputs.split_at(self.operands).0
    }

    pub(crate) const fn output(&self) -> &Term {
        &self.output
    }
}

struct Reader<'t> {
    text: &'t str,
    /// The bytes from `at` on.
    rest: &'t [u8],
    at: usize,
    /// The letters that the inputs have, and those that they have more than once.
    seen: u64,
    repeated: u64,
}

impl<'t> Reader<'t> {
    const fn here(&self, len: usize) -> Span {
        Span::new(self.at, self.at + len)
    }

    /// Reads up to a comma, an arrow or the end.
    const fn term(&mut self, is_output: bool) -> Result<Term, Fault<'t>> {
        let (text, mut term, mut start, mut own) = (self.text, Term::EMPTY, self.at, 0u64);
        loop {
            let (label, rest) = match self.rest {
                [byte @ b'a'..=b'z', rest @ ..] => (*byte - b'a' + 26, rest),
                [byte @ b'A'..=b'Z', rest @ ..] => (*byte - b'A', rest),
                [] | [b',', ..] | [b'-', b'>', ..] => return Ok(Term { span: Span::new(start, self.at), ..term }),
                [b' ' | b'\t'..=b'\r', rest @ ..] => {
                    start += (start == self.at) as usize;
                    (self.rest, self.at) = (rest, self.at + 1);
                    continue;
                }
                [b'.', b'.', b'.', rest @ ..] => {
                    if term.ellipsis.is_some() {
                        return Err(Fault::at(text, self.here(3), "one shape has room for only one `...`"));
                    }
                    (term.ellipsis, self.rest, self.at) = (Some(term.named), rest, self.at + 3);
                    continue;
                }
                _ => {
                    return Err(Fault::at(
                        text,
                        Span::character(text, self.at),
                        "expected a letter, `...`, `,` or `->`",
                    ));
                }
            };
            let letter = 1 << label;
            if is_output && self.seen & letter == 0 {
                return Err(Fault::at(text, self.here(1), "no input has this letter"));
            }
            if is_output && own & letter != 0 {
                return Err(Fault::at(text, self.here(1), "the output has this letter twice"));
            }
            if term.named as usize == LETTERS {
                return Err(Fault::limit(text, self.here(1), "the limit is # letters for one operand", LETTERS));
            }
            term.labels[term.named as usize] = label;
            term.named += 1;
            self.repeated |= self.seen & letter;
            self.seen |= letter;
            own |= letter;
            (self.rest, self.at) = (rest, self.at + 1);
        }
    }
}

/// NumPy's rule: `...`, and then the letters that come once, in the order of ASCII.
const fn implicit_output(mut single: u64, end: usize) -> Term {
    let mut term = Term { ellipsis: Some(0), span: Span::new(end, end), ..Term::EMPTY };
    while single != 0 {
        term.labels[term.named as usize] = single.trailing_zeros() as u8;
        term.named += 1;
        single &= single - 1;
    }
    term
}

/// The length of each label, as far as the operands so far tell.
pub(crate) struct Binding {
    pub(crate) lens: [usize; LABELS],
    seen: u64,
    /// Labels that stay as they are even at length 1.
    rigid: u64,
    /// The most axes that a `...` stands for.
    spread: usize,
}

impl Binding {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self { lens: [0; LABELS], seen: 0, rigid: 0, spread: 0 }
    }

    /// Takes in an operand's lengths. A length of 1 stretches, unless `typed`, the lengths that the operand's type
    /// fixes, shows it to be a `Dyn`.
    pub(crate) const fn add<'t>(
        &mut self,
        formula: &Formula<'t>,
        operand: usize,
        dims: &[usize],
        typed: &[Option<usize>],
    ) -> Result<(), Fault<'t>> {
        let (text, term, rank) = (formula.text, &formula.inputs[operand], dims.len());
        if rank < term.named() || (rank > term.named() && term.ellipsis.is_none()) {
            return Err(Fault::misfit(text, term.span, "this names # axes, not #", [term.named(), rank]));
        }
        let spread = rank - term.named();
        if spread > LABELS - LETTERS {
            return Err(Fault::limit(text, term.place(text, LETTERS), "the limit is # axes", LABELS - LETTERS));
        }
        if spread > 0 && formula.output.ellipsis.is_none() {
            let words = "this stands for # axes, so the output needs `...` too";
            return Err(Fault::misfit(text, term.place(text, LETTERS), words, [spread, 0]));
        }
        if spread > self.spread {
            self.spread = spread;
        }
        let (mut axis, mut own) = (0, 0);
        while axis < rank {
            let (label, len) = (term.label(rank, axis), dims[axis]);
            let (mut other, is_rigid) = (self.lens[label], axis < typed.len() && typed[axis].is_none());
            let fits = if own & bit(label) != 0 {
                // Nothing stretches along a diagonal.
                let mut first = 0;
                while term.label(rank, first) != label {
                    first += 1;
                }
                other = dims[first];
                len == other || len == UNKNOWN || other == UNKNOWN
            } else if self.seen & bit(label) == 0 || (other == 1 && self.rigid & bit(label) == 0) {
                self.lens[label] = len;
                true
            } else {
                len == other || (len == 1 && !is_rigid) || len == UNKNOWN || other == UNKNOWN
            };
            if !fits {
                let words = "the length here is #, but it was # before";
                return Err(Fault::misfit(text, term.place(text, label), words, [len, other]));
            }
            self.rigid |= if is_rigid { bit(label) } else { 0 };
            (self.seen, own, axis) = (self.seen | bit(label), own | bit(label), axis + 1);
        }
        Ok(())
    }

    pub(crate) const fn labels(&self) -> u64 {
        self.seen
    }

    /// The rank of the result.
    pub(crate) const fn rank(&self, formula: &Formula<'_>) -> usize {
        formula.output.named() + self.spread
    }
}
