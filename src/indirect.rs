//! Keeps release builds of this crate short.

/// Calls a function through a pointer, which is a plain call again by the time that LLVM sees it.
///
/// Before it inlines anything into a function, rustc searches all that the function can reach for recursion, and it does so
/// anew for each one. The search stops at a pointer. So use this where hundreds of operations enter one large body of
/// code. The function must not be `#[track_caller]`.
macro_rules! indirect {
    (@infer $argument:expr) => { _ };
    (@call [$($kind:tt)+] $function:path $(, $argument:expr)*) => {{
        let pointer: $($kind)+($($crate::indirect::indirect!(@infer $argument)),*) -> _ = $function;
        pointer($($argument),*)
    }};
    (unsafe $($call:tt)+) => { $crate::indirect::indirect!(@call [unsafe fn] $($call)+) };
    ($($call:tt)+) => { $crate::indirect::indirect!(@call [fn] $($call)+) };
}
pub(crate) use indirect;
