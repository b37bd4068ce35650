//! Parses a macro's pattern in the compiler, and works out the const arguments of its rule in `shape::pattern`.
//!
//! A bad pattern fails only in `check`, which one constant calls. Were the parsing itself to fail, the compiler would
//! add a note for each constant that reads the result.

use super::at_build::fail;
use super::results::{COPY, RUNS, STRIDES};
use crate::exec::pattern::{ABSENT, Fault, Formula, LABELS, Length, MACRO_OPERANDS, Name, Recipe, Span, Term};
use crate::shape::pattern::{CLOSED, COMPUTED};

/// The places in a rule for the axes of one shape.
const SIX: usize = 6;
/// The most lengths beside a macro's pattern. A mask over them and two bits more must be in the number table.
pub(super) const MOST_GIVEN: usize = 10;

/// Tuples and not arrays, since the compiler checks a constant that reads a field in half the time.
type Six<X> = (X, X, X, X, X, X);
type Eight<X> = (X, X, X, X, X, X, X, X);

const fn six<X: Copy>([a, b, c, d, e, f]: [X; SIX]) -> Six<X> {
    (a, b, c, d, e, f)
}

const fn eight<X: Copy>([a, b, c, d, e, f, g, h]: [X; MACRO_OPERANDS]) -> Eight<X> {
    (a, b, c, d, e, f, g, h)
}

/// The arguments of a `Frame` or an `Outline`.
#[derive(Clone, Copy)]
pub struct Ends {
    pub named: usize,
    pub before: usize,
    pub after: usize,
    pub open: bool,
}

impl Ends {
    const fn new(named: usize, ellipsis: Option<usize>) -> Self {
        match ellipsis {
            Some(before) => Self { named, before, after: named - before, open: true },
            None => Self { named, before: named, after: CLOSED, open: false },
        }
    }

    /// Which of the six places a group has. `...` outside brackets has none.
    const fn place(self, group: u8) -> Option<usize> {
        match group as usize {
            group if group < self.before && group < SIX => Some(group),
            group if group > self.before && group <= SIX => Some(group - 1),
            _ => None,
        }
    }
}

/// An operand or the result of `einsum!`.
#[derive(Clone, Copy)]
pub struct Subscript {
    pub ends: Ends,
    pub letters: Six<char>,
    pub places: Six<usize>,
}

pub struct EinsumSpelling {
    fault: Option<Fault<'static>>,
    pub inputs: Eight<Subscript>,
    pub output: Subscript,
}

impl EinsumSpelling {
    pub const fn parse(text: &'static str, operands: usize) -> (Self, Formula<'static>) {
        let blank = Subscript { ends: Ends::new(0, None), letters: six([' '; SIX]), places: six([0; SIX]) };
        let mut spelling = Self { fault: None, inputs: eight([blank; MACRO_OPERANDS]), output: blank };
        let formula = match Formula::parse(text, operands) {
            Ok(_) if operands > MACRO_OPERANDS => {
                let words = "the macro takes # operands at most; `DynTensor::einsum` takes more";
                spelling.fault = Some(Fault::at(text, Span::NONE, words).with([MACRO_OPERANDS, 0]));
                return (spelling, Formula::EMPTY);
            }
            Ok(formula) => formula,
            Err(fault) => {
                spelling.fault = Some(fault);
                return (spelling, Formula::EMPTY);
            }
        };
        let (inputs, mut firsts, mut operand) = (formula.inputs(), [None; LABELS], 0);
        let mut subscripts = [blank; MACRO_OPERANDS];
        while operand < operands {
            subscripts[operand] = Subscript::new(&inputs[operand], operand, &mut firsts);
            operand += 1;
        }
        spelling.inputs = eight(subscripts);
        spelling.output = Subscript::new(formula.output(), operands - 1, &mut firsts);
        (spelling, formula)
    }

    #[track_caller]
    pub const fn check(&self) -> bool {
        if let Some(fault) = &self.fault { fail(fault) } else { true }
    }
}

impl Subscript {
    /// `firsts` has the operand and axis where each letter first came. Only dynamic operands have more than six letters,
    /// and no rule looks at a pattern that has one.
    const fn new(term: &Term, latest: usize, firsts: &mut [Option<[usize; 2]>; LABELS]) -> Self {
        let (ends, mut axis) = (Ends::new(term.named(), term.ellipsis()), 0);
        let (mut letters, mut places) = ([' '; SIX], [0, 1, 2, 3, 4, 5]);
        while axis < SIX && axis < ends.named {
            let label = term.labels[axis];
            match firsts[label as usize] {
                Some([operand, first]) => places[axis] = SIX * (latest - operand) + first,
                None => firsts[label as usize] = Some([latest, axis]),
            }
            letters[axis] = if label < 26 { b'A' + label } else { b'a' + label - 26 } as char;
            axis += 1;
        }
        Self { ends, letters: six(letters), places: six(places) }
    }
}

/// The arguments of a `Split` or a `Merge`.
#[derive(Clone, Copy)]
pub struct Factors {
    pub left: usize,
    pub known: usize,
    pub number: usize,
    /// The operand's axis that an axis of the result carries over.
    pub place: usize,
}

pub struct RegroupSpelling {
    fault: Option<Fault<'static>>,
    pub input: Ends,
    pub splits: Six<Factors>,
    pub output: Ends,
    pub merges: Six<Factors>,
    /// What it takes to make the result: `STRIDES`, `RUNS` or `COPY`.
    pub needs: u8,
}

impl RegroupSpelling {
    pub const fn parse(text: &'static str, given: &[&'static str], reduces: bool) -> (Self, Recipe<'static>) {
        let (ends, blank) = (Ends::new(0, None), Factors { left: 0, known: 0, number: 1, place: COMPUTED });
        let none = six([blank; SIX]);
        let mut spelling = Self { fault: None, input: ends, splits: none, output: ends, merges: none, needs: COPY };
        let recipe = match Recipe::parse(text, given, reduces) {
            Ok(_) if given.len() > MOST_GIVEN => {
                let words = "the macro takes # lengths at most; the methods of `DynTensor` take more";
                spelling.fault = Some(Fault::of_given(text, given[MOST_GIVEN], words).with([MOST_GIVEN, 0]));
                return (spelling, Recipe::EMPTY);
            }
            Ok(recipe) => recipe,
            Err(fault) => {
                spelling.fault = Some(fault);
                return (spelling, Recipe::EMPTY);
            }
        };
        spelling.input = Ends::new(recipe.input.named(), recipe.input.ellipsis);
        spelling.output = Ends::new(recipe.output.named(), recipe.output.ellipsis);
        let (mut sides, mut name) = ([[blank; SIX]; 2], 0);
        while name < recipe.count {
            spelling.add(&recipe, name, &mut sides);
            name += 1;
        }
        (spelling.splits, spelling.merges) = (six(sides[0]), six(sides[1]));
        spelling.needs = needs(&recipe);
        (spelling, recipe)
    }

    /// Enters a name into the axes that have it.
    const fn add(&self, recipe: &Recipe<'_>, name: usize, [splits, merges]: &mut [[Factors; SIX]; 2]) {
        let Name { length, groups: [from, to], .. } = recipe.names[name];
        let (split, merge) = (self.input.place(from), self.output.place(to));
        let (left, known, number) = match (length, split) {
            (Length::Open, Some(axis)) => (1 << axis, 0, 1),
            (Length::Ellipsis, _) if self.input.named <= SIX => (((1 << SIX) - 1) << self.input.named, 0, 1),
            (Length::Number(number), _) => (0, 1, number),
            (Length::Given(position), _) => (0, 2 << position, 1),
            _ => (0, 0, 1),
        };
        if let Some(axis) = split {
            let own = &mut splits[axis];
            own.known |= known << 1 | (left != 0) as usize;
            own.number = if number == 1 { own.number } else { own.number.saturating_mul(number) };
        }
        if let Some(axis) = merge {
            let own = &mut merges[axis];
            (own.left, own.known) = (own.left | left, own.known | known);
            own.number = if number == 1 { own.number } else { own.number.saturating_mul(number) };
        }
        if let (Some(split), Some(merge), false) = (split, merge, self.input.open)
            && recipe.input.groups[split].names == 1 << name
            && recipe.output.groups[merge].names == 1 << name
        {
            merges[merge].place = split;
        }
    }

    #[track_caller]
    pub const fn check(&self) -> bool {
        if let Some(fault) = &self.fault { fail(fault) } else { true }
    }
}

const fn needs(recipe: &Recipe<'_>) -> u8 {
    let (mut needs, mut at, output) = (STRIDES, 0, &recipe.output);
    while at < output.count {
        let (name, earlier) = (output.order[at] as usize, output.order[if at == 0 { 0 } else { at - 1 }] as usize);
        let Name { length, groups: [from, to], .. } = recipe.names[name];
        if at > 0 && to == recipe.names[earlier].groups[1] {
            if name != earlier + 1 || from == ABSENT {
                return COPY;
            }
            needs = RUNS;
        } else if matches!((length, output.ellipsis), (Length::Ellipsis, None)) {
            needs = RUNS;
        }
        at += 1;
    }
    needs
}
