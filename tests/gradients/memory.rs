//! What a tape allocates and when it frees it. The values here are too small for the crate to keep their buffers.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use shapebound::autodiff::{Tape, Var};
use shapebound::prelude::*;

type Row = shape![2000];
const BYTES: usize = 2000 * size_of::<f64>();

thread_local! {
    /// How many buffers of `BYTES` this thread holds, and how many it has made.
    static BUFFERS: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    /// The bytes of all that it has allocated.
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both methods pass their arguments on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        if layout.size() == BYTES {
            BUFFERS.set((held() + 1, made() + 1));
        }
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        if layout.size() == BYTES {
            BUFFERS.set((held() - 1, made()));
        }
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn held() -> isize {
    BUFFERS.get().0
}

fn made() -> isize {
    BUFFERS.get().1
}

fn layer(x: Var<'_, f64, Row>) -> Var<'_, f64, Row> {
    (x * 0.5 + 1.0).tanh()
}

#[test]
fn values_are_freed_as_the_pass_goes_and_one_gradient_serves_a_chain() {
    let (tape, input, seen) = (Tape::new(), Tensor::<f64, Row>::ones(), Rc::new(RefCell::new(Vec::new())));
    let (start, mut y) = (held(), tape.var(&input));
    for _ in 0..4 {
        let seen = seen.clone();
        y = tape.custom(layer(y), |x| x.to_tensor(), move |_, _, dy| (seen.borrow_mut().push(held() - start), dy).1);
    }
    let (loss, before) = (y.sum_all(), made());
    assert_eq!(held() - start, 16);
    let grads = loss.backward();
    // Two values of each layer that is left, and the gradient.
    assert_eq!(*seen.borrow(), [9, 7, 5, 3]);
    assert_eq!((held() - start, made() - before), (1, 1));
    drop((grads, tape));
    assert_eq!(held(), start);
}

#[test]
fn a_scope_keeps_only_its_result_and_what_gradients_read() {
    for (tape, kept) in [(Tape::inference(), 1), (Tape::new(), 2)] {
        let x = tape.var(Tensor::<f64, Row>::ones());
        let start = held();
        let y = tape.scope(|| layer(layer(x)));
        assert_eq!((held() - start, y.is_constant()), (kept, tape.is_inference()));
    }
}

#[test]
fn many_views_and_many_loans_share_one_gradient() {
    let (tape, table) = (Tape::new(), Tensor::<f64, shape![40, 50]>::ones());
    let (x, mut loss) = (tape.var(&table), tape.constant(0.0));
    for row in 0..40 {
        loss += x.t().flip::<0>().at(ix![.., row]).sum_all() + x.embedding(tensor![row]).unwrap().sum_all();
        loss += tape.var(&table).flatten().at(ix![row]);
    }
    let before = made();
    let grads = loss.backward();
    assert_eq!(made() - before, 1);
    assert_eq!(grads.get(&table).unwrap().sum_all(), 4040.0);
}

#[test]
fn a_transposed_weight_gets_its_gradient_with_no_copy() {
    let (tape, weight, x) = (Tape::new(), Tensor::<f64, shape![40, 50]>::ones(), Tensor::<f64, shape![3, 50]>::ones());
    let before = made();
    let grads = tape.constant(&x).matmul(tape.var(&weight).t()).sum_all().backward();
    assert_eq!((made() - before, grads.get(&weight).unwrap()[[1, 2]]), (1, 3.0));
}

#[test]
fn a_pass_costs_the_same_however_many_came_before_it_on_the_tape() {
    let tape = Tape::new();
    let weight = tape.var(3.0);
    let costs = [(); 100].map(|()| {
        let (loss, before) = (weight * weight, ALLOCATED.get());
        assert_eq!(loss.backward().of(weight).item(), 6.0);
        ALLOCATED.get().wrapping_sub(before)
    });
    assert_eq!(costs[99], costs[1]);
}
