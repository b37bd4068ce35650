//! The nodes of a tape, and the lifetimes that it erases.
//!
//! A [`Tape`] has no lifetime, so that what it borrows may be declared after it, or be changed while it is in scope. That
//! is sound because of three facts, all kept in this file:
//!
//! 1. A node is read only through a `DynVar<'t>`, and whatever its value, its rule and its inputs borrow lasts for `'t`.
//!    Nothing is added to a node after it is made, and the compiler lets `'t` shrink but never grow.
//! 2. The tape itself only drops nodes and releases their [`Claim`]s. Neither reads anything borrowed: see [`Inert`].
//! 3. Elements that the tape owns are read only through a [`Held`], which keeps them alive, or once they are pinned.

#![allow(unsafe_code)]

use alloc::rc::{Rc, Weak};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::any::Any;
use core::cell::{Cell, RefCell};
use core::{mem, ptr};

use super::Sink;
use crate::error::{Result, error};
use crate::storage::{Selection, Strided, fresh::Elements};
use crate::tensor::Source;
use crate::{DynTensor, DynView, Float};

/// Records operations, so that [`backward`](super::Var::backward) can find their gradients. It holds their results until
/// it is dropped, so make a new one for each step.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0]);
/// assert_eq!(x.square().sum_all().backward().of(x), tensor![2.0, 4.0]);
/// ```
#[derive(Default)]
pub struct Tape {
    nodes: RefCell<Vec<Rc<dyn AnyNode>>>,
    /// Unlike the tape's address, no later tape can have this while gradients remember it.
    pub(super) identity: Arc<()>,
    pub(super) is_inference: bool,
    pub(super) skips_dropout: bool,
    /// The state of dropout's generator.
    pub(super) seed: Cell<Option<u64>>,
}

/// A [`Var`](super::Var) whose rank and lengths are known only at run time. It has the methods of
/// [`DynBase`](crate::DynBase), with the same errors.
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let x = tape.var(tensor![1.0, 2.0].into_dyn());
/// assert_eq!(x.square().sum(0)?.backward()?.of(x).to_vec(), [2.0, 4.0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
#[must_use = "an operation gives a new variable, and leaves its operands as they were"]
pub struct DynVar<'t, T> {
    tape: &'t Tape,
    node: &'t Node<'t, T>,
}

impl<T> Clone for DynVar<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for DynVar<'_, T> {}

/// Turns a result's gradient into those of its inputs.
pub(super) type Rule<'t, T> = dyn Fn(DynTensor<T>, &mut Sink<'_, T>) -> Result<()> + 't;

pub(super) struct Node<'t, T> {
    /// Its place on the tape, which is after those of its inputs.
    pub(super) index: usize,
    pub(super) role: Role,
    /// `None` stands for a constant.
    pub(super) inputs: Box<[Option<&'t Node<'t, T>>]>,
    /// Its elements may be gone: `claim` knows.
    view: Rc<DynView<'t, T>>,
    pub(super) claim: Claim,
    /// Its true lifetime is `'t`, which a cell would make invariant.
    rule: RefCell<Option<Rc<Rule<'static, T>>>>,
}

pub(super) enum Role {
    Constant,
    /// A leaf. If it borrows its tensor, its gradient can be found by that.
    Variable {
        is_lent: bool,
    },
    /// These positions of its one input, which is no view. Its gradient goes straight there.
    View(Box<Selection>),
    Result,
}

trait AnyNode {
    fn release(&self);
}

impl<T> AnyNode for Node<'_, T> {
    fn release(&self) {
        Node::release(self);
    }
}

/// How a node keeps its elements alive.
pub(super) struct Claim(RefCell<Grip>);

enum Grip {
    /// Until the tape goes. There is no owner if the elements are borrowed.
    Pinned(Option<Rc<dyn Any>>),
    Strong(Rc<dyn Any>),
    Weak(Weak<dyn Any>),
}

impl Claim {
    #[inline]
    fn owner(&self, op: &'static str) -> Result<Option<Rc<dyn Any>>> {
        match &*self.0.borrow() {
            Grip::Pinned(owner) => Ok(owner.clone()),
            Grip::Strong(owner) => Ok(Some(owner.clone())),
            Grip::Weak(owner) => owner.upgrade().map(Some).ok_or_else(|| {
                let advice = "call its `value()` before that, which keeps it";
                error!(Argument, op, "this value was freed by `backward`, or at the end of a `scope`: {advice}")
            }),
        }
    }

    fn pin(&self, op: &'static str) -> Result<()> {
        self.0.replace(Grip::Pinned(self.owner(op)?));
        Ok(())
    }

    fn weaken(&self) {
        let mut grip = self.0.borrow_mut();
        if let Grip::Strong(owner) = &*grip {
            *grip = Grip::Weak(Rc::downgrade(owner));
        }
    }

    /// Undoes a release, if the elements are still there.
    pub(super) fn strengthen(&self) {
        let mut grip = self.0.borrow_mut();
        if let Grip::Weak(owner) = &*grip
            && let Some(owner) = owner.upgrade()
        {
            *grip = Grip::Strong(owner);
        }
    }
}

impl<'t, T> Node<'t, T> {
    pub(super) fn dims(&self) -> &[usize] {
        self.view.dims()
    }

    /// The value's address, and its number of elements if they are row-major.
    pub(super) fn place(&self) -> (usize, Option<usize>) {
        let strided = self.view.strided();
        (strided.origin().addr(), strided.layout().is_row_major().then(|| strided.layout().len()))
    }

    /// The elements of a variable that borrows them, if they are row-major.
    pub(super) fn lent(&self) -> Option<&[T]> {
        let is_borrowed = matches!(*self.claim.0.borrow(), Grip::Pinned(None));
        (is_borrowed && matches!(self.role, Role::Variable { is_lent: true })).then(|| self.view.as_slice())?
    }

    /// Leaves the elements to whoever else holds them. Variables and single numbers stay.
    pub(super) fn release(&self) {
        if !matches!(self.role, Role::Variable { .. }) && self.dims().iter().any(|&len| len > 1) {
            self.claim.weaken();
        }
    }

    pub(super) fn rule(&self) -> Option<Rc<Rule<'t, T>>> {
        self.rule.borrow().clone()
    }

    pub(super) fn take_rule(&self) -> Option<Rc<Rule<'t, T>>> {
        self.rule.take()
    }
}

impl Tape {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub(super) fn release(&self, index: usize) {
        self.nodes.borrow()[index].release();
    }

    /// Adds a node that has no rule.
    pub(super) fn push<'t, T: Float>(
        &'t self,
        value: Held<'t, T>,
        role: Role,
        inputs: Box<[Option<&'t Node<'t, T>>]>,
    ) -> DynVar<'t, T> {
        let claim = Claim(RefCell::new(value.owner.map_or(Grip::Pinned(None), Grip::Strong)));
        let node = Rc::new(Node { index: self.len(), role, inputs, view: value.view, claim, rule: RefCell::new(None) });
        // SAFETY: the list keeps the node until the tape is dropped, which is after `'t`.
        let lent = unsafe { &*Rc::as_ptr(&node) };
        // SAFETY: only a lifetime changes, and fact 2 holds.
        self.nodes.borrow_mut().push(unsafe { mem::transmute::<Rc<dyn AnyNode + 't>, Rc<dyn AnyNode>>(node) });
        DynVar { tape: self, node: lent }
    }
}

impl<'t, T: Float> DynVar<'t, T> {
    pub(super) fn parts(self) -> (&'t Tape, &'t Node<'t, T>) {
        (self.tape, self.node)
    }

    /// Fails if the value was freed.
    #[inline]
    pub(super) fn hold(self, op: &'static str) -> Result<Held<'t, T>> {
        Ok(Held { owner: self.node.claim.owner(op)?, view: self.node.view.clone(), source: Some(self) })
    }

    /// The value, which from now on lasts as long as the tape.
    pub(super) fn pinned(self, op: &'static str) -> Result<DynView<'t, T>> {
        self.node.claim.pin(op).map(|()| DynView::clone(&self.node.view))
    }
}

/// An operand's elements, kept alive. A clone shares them.
#[derive(Clone)]
pub struct Held<'t, T> {
    /// With an owner, `'t` is too long, so this is lent only for as long as `self` is. It is shared because a view is large,
    /// and copying it from call to call would cost a small operation more than its arithmetic.
    view: Rc<DynView<'t, T>>,
    owner: Option<Rc<dyn Any>>,
    source: Option<DynVar<'t, T>>,
}

impl<'t, T: Float> From<DynView<'t, T>> for Held<'t, T> {
    #[inline]
    fn from(view: DynView<'t, T>) -> Self {
        Self { view: Rc::new(view), owner: None, source: None }
    }
}

impl<T: Float> From<DynTensor<T>> for Held<'_, T> {
    fn from(tensor: DynTensor<T>) -> Self {
        let (elements, dims) = tensor.into_parts();
        Self::owning(Elements::new(elements), |elements| elements, &dims)
    }
}

impl<'t, T: Float> Held<'t, T> {
    pub(super) fn scalar(value: T) -> Self {
        Self::owning(value, core::slice::from_ref, &[])
    }

    #[inline]
    fn owning<O: 'static>(owner: O, elements: fn(&O) -> &[T], dims: &[usize]) -> Self {
        let owner = Rc::new(owner);
        // SAFETY: the owner neither moves nor changes, and fact 3 holds.
        let elements = unsafe { &*ptr::from_ref(elements(&owner)) };
        Self { owner: Some(owner), ..DynView::from_strided(Strided::from_slice(elements, dims)).into() }
    }

    pub(super) fn view(&self) -> &DynView<'_, T> {
        &self.view
    }

    pub(super) fn strided(&self) -> Strided<'_, T> {
        self.view.strided()
    }

    pub(super) fn dims(&self) -> &[usize] {
        self.view.dims()
    }

    /// Whether it borrows a plain tensor.
    pub(super) fn is_lent(&self) -> bool {
        self.owner.is_none() && self.source.is_none()
    }

    /// Whether it depends on a variable, and so wants a gradient.
    pub(super) fn is_tracked(&self) -> bool {
        self.tracked_node().is_some()
    }

    fn tracked_node(&self) -> Option<&'t Node<'t, T>> {
        self.source.map(|source| source.node).filter(|node| !matches!(node.role, Role::Constant))
    }

    pub(super) fn kept_if(&self, is_needed: bool) -> Option<Self> {
        is_needed.then(|| self.clone())
    }

    /// The same elements in another layout, as a constant.
    pub(super) fn changed(&self, change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>) -> Result<Self> {
        Ok(Self { view: Rc::new(self.view.lend(change)?), owner: self.owner.clone(), source: None })
    }
}

/// What a rule may borrow.
///
/// # Safety
/// Dropping it must read nothing that it borrows.
pub(super) unsafe trait Inert {}

macro_rules! inert {
    ($([$($generics:tt)*] $type:ty;)+) => {$(
        // SAFETY: it drops nothing but its own memory, `Inert` parts, and owners that borrow nothing.
        unsafe impl<$($generics)*> Inert for $type {}
    )+};
}
inert! {
    [] ();
    [T] Held<'_, T>;
    [T] Strided<'_, T>;
    [X: ?Sized] &X;
    [A: Inert] Option<A>;
    [A: Inert] Vec<A>;
    [A: Inert, const N: usize] [A; N];
    [A: Inert, B: Inert] (A, B);
    [A: Inert, B: Inert, C: Inert] (A, B, C);
    [A: Inert, B: Inert, C: Inert, D: Inert] (A, B, C, D);
    [A: Inert, B: Inert, C: Inert, D: Inert, E: Inert] (A, B, C, D, E);
}

/// Puts an operation's result on the tape of its inputs, of which one at least must be a variable.
///
/// Unless an input is tracked, the result is a constant and the rest is dropped. Otherwise `rule` later gets `kept` and
/// the result's gradient, and gives the [`Sink`] the gradient of each input that it wants.
pub(super) fn record<'t, T: Float, K: Inert + 't>(
    op: &'static str,
    inputs: &[&Held<'t, T>],
    result: impl Into<Held<'t, T>>,
    kept: K,
    rule: impl Fn(&K, DynTensor<T>, &mut Sink<'_, T>) -> Result<()> + 'static,
) -> Result<DynVar<'t, T>> {
    let result = push_result(op, inputs, result.into())?;
    if let Role::Result = result.node.role {
        let rule: Rc<Rule<'t, T>> = Rc::new(move |gradient, sink: &mut Sink<'_, T>| rule(&kept, gradient, sink));
        // SAFETY: only a lifetime changes. `Node::rule` gives it back, and dropping the rule reads nothing borrowed.
        result.node.rule.replace(Some(unsafe { mem::transmute::<Rc<Rule<'t, T>>, Rc<Rule<'static, T>>>(rule) }));
    }
    Ok(result)
}

fn push_result<'t, T: Float>(op: &'static str, inputs: &[&Held<'t, T>], result: Held<'t, T>) -> Result<DynVar<'t, T>> {
    let mut tapes = inputs.iter().filter_map(|input| input.source).map(|source| source.tape);
    let Some(tape) = tapes.next() else {
        return Err(error!(Argument, op, "no operand is on a tape: make one with `tape.var` or `tape.constant`"));
    };
    if tapes.any(|other| !ptr::eq(tape, other)) {
        return Err(error!(Argument, op, "the operands are on two different tapes: make them all on one"));
    }
    Ok(if inputs.iter().any(|input| input.is_tracked()) {
        tape.push(result, Role::Result, inputs.iter().map(|input| input.tracked_node()).collect())
    } else {
        tape.push(result, Role::Constant, Box::default())
    })
}
