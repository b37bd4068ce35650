//! The checks of a pattern whose result the caller names. They take any number, but run only under `cargo build`.

use super::spelling::MOST_GIVEN;
use crate::exec::pattern::{Binding, Fault, Formula, Piece, Recipe, UNKNOWN, known_dims};
use crate::shape::ConstText;

pub(super) type Lens = &'static [Option<usize>];

const fn words(fault: &Fault<'_>) -> ConstText {
    let (pieces, mut text, mut at) = (fault.pieces(), ConstText::new(""), 0);
    while at < pieces.len() {
        text = match pieces[at] {
            Piece::Words(words) | Piece::Quoted(words) => text.str(words),
            Piece::Number(number) => text.num(number),
        };
        at += 1;
    }
    text
}

#[track_caller]
pub(super) const fn fail(fault: &Fault<'_>) -> ! {
    words(fault).fail()
}

#[track_caller]
const fn fail_on(fault: &Fault<'_>, operand: Lens) -> ! {
    words(fault).str("; the operand has shape ").shape(operand).fail()
}

/// Checks that `to` can hold the lengths `dims`: a `Dyn` holds any, and nothing else holds a `Dyn`.
#[track_caller]
const fn expect_result(pattern: &str, dims: &[usize; 6], rank: usize, to: Lens) {
    let start = ConstText::new("pattern \"").str(pattern).str("\" gives ");
    if rank != to.len() {
        start.num(rank).str(" axes, not shape ").shape(to).fail()
    }
    let mut axis = 0;
    while axis < rank {
        if matches!(to[axis], Some(len) if len != dims[axis]) {
            let len = if dims[axis] == UNKNOWN { None } else { Some(dims[axis]) };
            start.str("length ").dim(len).str(" on axis ").num(axis).str(", not shape ").shape(to).fail()
        }
        axis += 1;
    }
}

#[track_caller]
pub(super) const fn einsum(formula: &Formula<'_>, operands: &[Lens], to: Lens) {
    let (mut binding, mut at) = (Binding::new(), 0);
    while at < formula.inputs().len() {
        let own = operands[at];
        if let Err(fault) = binding.add(formula, at, known_dims::<6>(own).split_at(own.len()).0, own) {
            fail_on(&fault, own)
        }
        at += 1;
    }
    let (rank, mut dims, mut axis) = (binding.rank(formula), [0; 6], 0);
    while axis < rank && axis < dims.len() {
        (dims[axis], axis) = (binding.lens[formula.output().label(rank, axis)], axis + 1);
    }
    expect_result(formula.text(), &dims, rank, to);
}

#[track_caller]
pub(super) const fn regroup(recipe: &Recipe<'_>, from: Lens, given: &[Option<usize>; MOST_GIVEN], to: Lens) {
    let own = known_dims::<6>(from);
    let own = own.split_at(from.len()).0;
    let lens = match recipe.bind(own, &known_dims::<MOST_GIVEN>(given)) {
        Ok(lens) => lens,
        Err(fault) => fail_on(&fault, from),
    };
    let (rank, mut dims, mut axis) = (recipe.output_rank(own.len()), [0; 6], 0);
    while axis < rank && axis < dims.len() {
        (dims[axis], axis) = (recipe.output_len(own, &lens, axis), axis + 1);
    }
    expect_result(recipe.text, &dims, rank, to);
}
