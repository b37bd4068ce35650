//! The patterns of `einsum`: parsing them, and giving their letters lengths. All of it can run in the compiler.

use super::fault::{Fault, LONGEST, Span, attempt};
use super::{UNKNOWN, bit, has_at};

pub(crate) const MOST_OPERANDS: usize = 32;
const LETTERS: usize = 52;
/// A label is a letter, in the order of ASCII, or else one of the axes that `...` stands for. A set of them is a `u64`.
pub(super) const LABELS: usize = 64;

/// The letters of one operand, or of the result.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    labels: [u8; LETTERS],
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

    pub(crate) const fn letter(&self, index: usize) -> u8 {
        let label = self.labels[index];
        if label < 26 { b'A' + label } else { b'a' + label - 26 }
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

    const fn push(&mut self, label: u8) {
        self.labels[self.named()] = label;
        self.named += 1;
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
        let (bytes, mut at) = (text.as_bytes(), 0);
        loop {
            if formula.operands == MOST_OPERANDS {
                return Err(Fault::limit(text, Span::new(at - 1, at), "the limit is # operands", MOST_OPERANDS));
            }
            formula.inputs[formula.operands] = attempt!(parse_term(text, &mut at, None));
            formula.operands += 1;
            if !has_at(bytes, at, b",") {
                break;
            }
            at += 1;
        }
        let inputs = Span::new(0, at);
        let (seen, repeated) = formula.census();
        if at == bytes.len() {
            formula.output = implicit_output(seen & !repeated, at);
        } else {
            at += "->".len();
            formula.output = attempt!(parse_term(text, &mut at, Some(seen)));
            if at < bytes.len() {
                return Err(Fault::at(text, Span::character(text, at), "a pattern has only one output"));
            }
        }
        if formula.operands != operands {
            let fault = Fault::at(text, inputs, "the pattern is for # operands, not #");
            return Err(fault.with([formula.operands, operands]));
        }
        Ok(formula)
    }

    /// The letters that the inputs have, and those that they have more than once.
    const fn census(&self) -> (u64, u64) {
        let (mut seen, mut repeated, mut operand) = (0, 0, 0);
        while operand < self.operands {
            let (term, mut index) = (&self.inputs[operand], 0);
            while index < term.named() {
                let letter = bit(term.labels[index] as usize);
                (seen, repeated, index) = (seen | letter, repeated | seen & letter, index + 1);
            }
            operand += 1;
        }
        (seen, repeated)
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

/// Reads up to a comma, an arrow or the end. An output may have only the letters `allowed`, and each once.
const fn parse_term<'t>(text: &'t str, at: &mut usize, allowed: Option<u64>) -> Result<Term, Fault<'t>> {
    let (bytes, mut term, mut own) = (text.as_bytes(), Term::EMPTY, 0);
    while *at < bytes.len() && bytes[*at].is_ascii_whitespace() {
        *at += 1;
    }
    let start = *at;
    while *at < bytes.len() && bytes[*at] != b',' && !has_at(bytes, *at, b"->") {
        if let Some(label) = label_of(bytes[*at]) {
            let (here, letter) = (Span::new(*at, *at + 1), bit(label as usize));
            match allowed {
                Some(seen) if seen & letter == 0 => return Err(Fault::at(text, here, "no input has this letter")),
                Some(_) if own & letter != 0 => return Err(Fault::at(text, here, "the output has this letter twice")),
                _ if term.named() == LETTERS => {
                    return Err(Fault::limit(text, here, "the limit is # letters for one operand", LETTERS));
                }
                _ => term.push(label),
            }
            own |= letter;
        } else if has_at(bytes, *at, b"...") {
            if term.ellipsis.replace(term.named).is_some() {
                return Err(Fault::at(text, Span::new(*at, *at + 3), "one shape has room for only one `...`"));
            }
            *at += 2;
        } else if !bytes[*at].is_ascii_whitespace() {
            return Err(Fault::at(text, Span::character(text, *at), "expected a letter, `...`, `,` or `->`"));
        }
        *at += 1;
    }
    term.span = Span::new(start, *at);
    Ok(term)
}

/// NumPy's rule: `...`, and then the letters that come once, in the order of ASCII.
const fn implicit_output(mut single: u64, end: usize) -> Term {
    let mut term = Term { ellipsis: Some(0), span: Span::new(end, end), ..Term::EMPTY };
    while single != 0 {
        term.push(single.trailing_zeros() as u8);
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
