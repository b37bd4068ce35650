//! `einsum`. An operand's gradient is another `einsum`, of the result's gradient and the other operands.

use alloc::{format, string::String, vec::Vec};
use core::marker::PhantomData;

use super::operand::{Form, OnTape};
use super::{DynVar, Held, Sink, Var, VarOperand, record};
use crate::error::{Result, error};
use crate::exec::pattern::{self as exec, Binding, Formula, LABELS, Term};
use crate::layout::PerAxis;
use crate::ops::pattern::einsum::{Contracts, HasFormula, Operands};
use crate::shape::{AnyRank, Shape};
use crate::tensor::{SourceMut, Target};
use crate::{DynTensor, DynViewMut, Float, TensorBase};

const OP: &str = "einsum";

/// `lens` has the lengths that each operand's type fixes, or nothing.
fn einsum<'t, T: Float>(
    formula: &Formula<'_>,
    operands: &[Held<'t, T>],
    lens: &[&'static [Option<usize>]],
) -> Result<DynVar<'t, T>> {
    let operand = |at: usize| (operands[at].strided(), lens.get(at).copied().unwrap_or_default());
    let y = DynTensor::build(exec::einsum(formula, &operand, &mut Binding::new())?)?;
    let (inputs, tracked) =
        (operands.iter().collect::<Vec<_>>(), operands.iter().filter(|each| each.is_tracked()).count());
    // With an empty operand there are no terms to sum, and every gradient is zero.
    if tracked == 0 || operands.iter().any(|each| each.dims().contains(&0)) {
        return record(OP, &inputs, y, (), |_, _, _| Ok(()));
    }
    let all_dims = operands.iter().map(Held::dims).chain([y.dims()]);
    let terms = lettered(formula.inputs().iter().chain([formula.output()]).zip(all_dims))
        .ok_or_else(|| error!(Limit, OP, "a gradient takes at most 52 axes that are longer than 1"))?;
    let kept: Vec<_> = operands.iter().map(|each| each.kept_if(tracked > usize::from(each.is_tracked()))).collect();
    record(OP, &inputs, y, kept, move |kept, dy, to| {
        (0..kept.len()).try_for_each(|input| if to.wants(input) { add(to, input, &terms, kept, &dy) } else { Ok(()) })
    })
}

/// A letter for each axis that is longer than 1, those of `...` among them.
fn lettered<'a>(terms: impl Iterator<Item = (&'a Term, &'a [usize])>) -> Option<Vec<Vec<char>>> {
    let (mut letters, mut unused) = ([None; LABELS], ('a'..='z').chain('A'..='Z'));
    let mut letter = |label: usize| *letters[label].get_or_insert_with(|| unused.next());
    let long_axes = |dims: &'a [usize]| (0..dims.len()).filter(|&axis| dims[axis] != 1);
    terms.map(|(term, dims)| long_axes(dims).map(|axis| letter(term.label(dims.len(), axis))).collect()).collect()
}

/// Adds one operand's gradient. The last of `terms` is the result's.
fn add<T: Float>(
    to: &mut Sink<'_, T>,
    input: usize,
    terms: &[Vec<char>],
    operands: &[Option<Held<'_, T>>],
    dy: &DynTensor<T>,
) -> Result<()> {
    let others = || (0..terms.len()).filter(|&at| at != input);
    let view = |at: usize| operands.get(at).map_or(dy.view(), |kept| kept.as_ref().expect("a factor").view().clone());
    let views: Vec<_> = others().map(|at| view(at).squeeze_all()).collect();
    let sources = others().map(|at| String::from_iter(&terms[at])).collect::<Vec<_>>().join(",");
    let is_shared = |letter: &char| others().any(|at| terms[at].contains(letter));
    let contracted = |letters: &[char]| {
        DynTensor::einsum(
            &format!("{sources}->{}", String::from_iter(letters.iter().filter(|&at| is_shared(at)))),
            &views,
        )
    };

    let mut letters = terms[input].clone();
    if letters.iter().all(is_shared) && repeated(&letters).is_none() {
        return to.add(input, contracted(&letters)?);
    }
    // A repeated letter reads a diagonal, and along a letter that no other term has the gradient is constant.
    let mut whole = to.total(input)?;
    let mut total = whole.strided_mut();
    let long: PerAxis<usize> = total.dims().iter().copied().filter(|&len| len != 1).collect();
    total.relayout().reshape(OP, &long)?;
    while let Some([first, second]) = repeated(&letters) {
        let (last, letter) = (letters.len() - 1, letters.remove(second));
        total.relayout().move_axis(second, last);
        total.relayout().move_axis(first, last - 1);
        total.relayout().diagonal();
        letters.remove(first);
        letters.push(letter);
    }
    let dims: PerAxis<usize> =
        letters.iter().zip(total.dims()).map(|(letter, &len)| if is_shared(letter) { len } else { 1 }).collect();
    DynViewMut::from_strided_mut(total).try_add_assign(&contracted(&letters)?.reshape(&dims)?)
}

/// The first two places of a letter that stands twice.
fn repeated(letters: &[char]) -> Option<[usize; 2]> {
    (0..letters.len())
        .find_map(|second| Some([letters[..second].iter().position(|&at| at == letters[second])?, second]))
}

/// The operands that `einsum!` has taken.
pub trait HeldOperands<'t, T> {
    fn hold_all(self) -> Result<Vec<Held<'t, T>>>;
}

impl<'t, T> HeldOperands<'t, T> for () {
    fn hold_all(self) -> Result<Vec<Held<'t, T>>> {
        Ok(Vec::new())
    }
}

impl<'t, T, Earlier: HeldOperands<'t, T>, R: VarOperand<'t, T>, F> HeldOperands<'t, T>
    for (Earlier, R, PhantomData<F>)
{
    fn hold_all(self) -> Result<Vec<Held<'t, T>>> {
        let mut all = self.0.hold_all()?;
        all.push(self.1.hold(OP)?);
        Ok(all)
    }
}

/// Each row has what plain operands would give, and what variables do. As in `patterns.rs`, a `Var` is spelt out for `as _`.
macro_rules! contractions {
    ($([$($generics:tt)*] $to:ty: $plain:ty => $result:ty;)+) => {$(
        impl<'t, T: Float, List: HeldOperands<'t, T>, $($generics)*> Contracts<T, List, $to, $plain> for OnTape<'t> {
            type Result = $result;

            fn contract<P: HasFormula>(operands: List) -> Result<$result>
            where
                List: Operands<T>,
            {
                <$to>::var(OP, einsum(P::FORMULA, &operands.hold_all()?, &List::LENS)?)
            }
        }
    )+};
}
contractions! {
    [To: Shape, K] To: TensorBase<T, To, K> => Var<'t, T, To>;
    [] AnyRank: DynTensor<T> => DynVar<'t, T>;
}

impl<'t, T: Float> DynVar<'t, T> {
    /// As [`DynTensor::einsum`], for variables.
    ///
    /// ```
    /// # use shapebound::{autodiff::*, prelude::*};
    /// let tape = Tape::new();
    /// let x = tape.var(tensor![1.0, 2.0].into_dyn());
    /// assert_eq!(DynVar::einsum("i,i", &[x, x])?.backward()?.of(x).to_vec(), [2.0, 4.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn einsum(pattern: &str, operands: &[Self]) -> Result<Self> {
        let formula = Formula::parse(pattern, operands.len()).map_err(|fault| fault.error(OP))?;
        einsum(&formula, &operands.iter().map(|each| each.hold(OP)).collect::<Result<Vec<_>>>()?, &[])
    }
}
