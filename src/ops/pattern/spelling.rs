//! Parses a macro's pattern in the compiler, and works out the const arguments of its rule in `shape::pattern`.
//!
//! A bad pattern fails only in `check`, which one constant calls. Were the parsing itself to fail, the compiler would
//! add a note for each constant that reads the result.

use super::at_build::fail;
use super::results::{COPY, RUNS, STRIDES};
use crate::exec::pattern::{Fault, Formula, Group, Length, MACRO_OPERANDS, Recipe, Side, Span, Term, bit};
use crate::shape::pattern::{CLOSED, COMPUTED};

/// The places in a rule for the axes of one shape.
const SIX: usize = 6;
/// The most lengths beside a macro's pattern. A mask over them and two bits more must be in the number table.
pub(super) const MOST_GIVEN: usize = 10;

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
}

/// An operand or the result of `einsum!`.
#[derive(Clone, Copy)]
pub struct Subscript {
    pub ends: Ends,
    pub letters: [char; SIX],
    pub places: [usize; SIX],
}

pub struct EinsumSpelling {
    fault: Option<Fault<'static>>,
    pub inputs: [Subscript; MACRO_OPERANDS],
    pub output: Subscript,
}

impl EinsumSpelling {
    pub const fn parse(text: &'static str, operands: usize) -> (Self, Formula<'static>) {
        let blank = Subscript { ends: Ends::new(0, None), letters: [' '; SIX], places: [0; SIX] };
        let mut spelling = Self { fault: None, inputs: [blank; MACRO_OPERANDS], output: blank };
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
        let (inputs, mut operand) = (formula.inputs(), 0);
        while operand < operands {
            spelling.inputs[operand] = Subscript::new(&inputs[operand], inputs.split_at(operand + 1).0);
            operand += 1;
        }
        spelling.output = Subscript::new(formula.output(), inputs);
        (spelling, formula)
    }

    /// The operand at a position, which may be past the limit in a pattern that [`Self::check`] refuses.
    pub const fn input(&self, position: usize) -> &Subscript {
        &self.inputs[position % MACRO_OPERANDS]
    }

    #[track_caller]
    pub const fn check(&self) -> bool {
        if let Some(fault) = &self.fault { fail(fault) } else { true }
    }
}

impl Subscript {
    /// `seen` are the operands so far. Only dynamic ones have more than six letters, and no rule looks at those.
    const fn new(term: &Term, seen: &[Term]) -> Self {
        let ends = Ends::new(term.named(), term.ellipsis());
        let mut subscript = Self { ends, letters: [' '; SIX], places: [0, 1, 2, 3, 4, 5] };
        let mut axis = 0;
        while axis < SIX && axis < term.named() {
            let (letter, mut operand, mut first) = (term.letter(axis), 0, 0);
            while first == seen[operand].named() || seen[operand].letter(first) != letter {
                (operand, first) = if first < seen[operand].named() { (operand, first + 1) } else { (operand + 1, 0) };
            }
            subscript.letters[axis] = letter as char;
            subscript.places[axis] = SIX * (seen.len() - 1 - operand) + first % SIX;
            axis += 1;
        }
        subscript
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
    pub splits: [Factors; SIX],
    pub output: Ends,
    pub merges: [Factors; SIX],
    /// What it takes to make the result: [`STRIDES`], [`RUNS`] or [`COPY`].
    pub needs: u8,
}

impl RegroupSpelling {
    pub const fn parse(text: &'static str, given: &[&'static str], reduces: bool) -> (Self, Recipe<'static>) {
        let (ends, blank) = (Ends::new(0, None), Factors { left: 0, known: 0, number: 1, place: COMPUTED });
        // A place past the last axis holds `Unit`, and is split into one name.
        let splits = [Factors { known: 1, ..blank }; SIX];
        let mut spelling = Self { fault: None, input: ends, splits, output: ends, merges: [blank; SIX], needs: COPY };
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
        let (input, output, mut axis) = (&recipe.input, &recipe.output, 0);
        while axis < SIX {
            if axis < input.named() {
                let group = named_group(input, axis);
                let Factors { known, number, .. } = known_factors(&recipe, group);
                spelling.splits[axis] =
                    Factors { known: known << 1 | (recipe.open_in(group) != 0) as usize, number, ..blank };
            }
            if axis < output.named() {
                spelling.merges[axis] = merged_factors(&recipe, named_group(output, axis));
            }
            axis += 1;
        }
        spelling.input = Ends::new(input.named(), input.ellipsis);
        spelling.output = Ends::new(output.named(), output.ellipsis);
        spelling.needs = needs(&recipe);
        (spelling, recipe)
    }

    #[track_caller]
    pub const fn check(&self) -> bool {
        if let Some(fault) = &self.fault { fail(fault) } else { true }
    }
}

/// The group of an axis, where those of `...` do not count.
const fn named_group(side: &Side, axis: usize) -> Group {
    side.groups()[axis + matches!(side.ellipsis, Some(at) if at <= axis) as usize]
}

/// The numbers and given lengths of a group.
const fn known_factors(recipe: &Recipe<'_>, group: Group) -> Factors {
    let (mut factors, mut names) = (Factors { left: 0, known: 0, number: 1, place: COMPUTED }, group.names);
    while names != 0 {
        match recipe.length(names.trailing_zeros() as usize) {
            Length::Number(number) => {
                (factors.known, factors.number) = (factors.known | 1, factors.number.saturating_mul(number));
            }
            Length::Given(position) => factors.known |= 2 << position,
            Length::Open | Length::Ellipsis => {}
        }
        names &= names - 1;
    }
    factors
}

const fn merged_factors(recipe: &Recipe<'_>, group: Group) -> Factors {
    let (mut factors, input, mut axis) = (known_factors(recipe, group), &recipe.input, 0);
    while axis < SIX && axis < input.named() {
        let source = named_group(input, axis);
        if recipe.open_in(source) & group.names != 0 {
            factors.left |= 1 << axis;
        }
        if source.names == group.names && group.names.is_power_of_two() && input.ellipsis.is_none() {
            factors.place = axis;
        }
        axis += 1;
    }
    if group.names & ellipsis_of(input) != 0 {
        factors.left |= ((1 << SIX) - 1) << SIX;
    }
    factors
}

/// The set that holds a side's `...`, if it has one outside brackets.
const fn ellipsis_of(side: &Side) -> u64 {
    match side.ellipsis {
        Some(at) => side.groups()[at].names,
        None => 0,
    }
}

const fn needs(recipe: &Recipe<'_>) -> u8 {
    let (groups, order) = (recipe.output.groups(), recipe.output.order());
    let merged_ellipsis = ellipsis_of(&recipe.input) & !ellipsis_of(&recipe.output);
    let (mut needs, mut group, mut next) = (STRIDES, 0, 0);
    while group < groups.len() {
        let end = next + groups[group].names.count_ones() as usize;
        if end > next + 1 || groups[group].names & merged_ellipsis != 0 {
            needs = RUNS;
        }
        while next + 1 < end {
            next += 1;
            if order[next] != order[next - 1] + 1 || recipe.input.names & bit(order[next] as usize) == 0 {
                return COPY;
            }
        }
        (group, next) = (group + 1, end);
    }
    needs
}
