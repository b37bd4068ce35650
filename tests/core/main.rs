//! The tensor types, operators, threads and safety.

mod limits;
mod operators;
mod panics;
mod positions;
mod printing;
mod threads;
mod types;
mod view_chains;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The text of the panic that `body` must raise.
#[track_caller]
fn panic_text<R>(body: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("a panic");
    payload.downcast::<String>().map_or_else(|other| other.downcast::<&str>().unwrap().to_string(), |text| *text)
}
