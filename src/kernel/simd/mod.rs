//! Chooses vector instructions at run time.
//!
//! A kernel is an `#[inline(always)]` function, generic over [`Isa`]. [`vectorized!`] compiles it once for each
//! instruction set of the target and calls the best one that the processor has. An unoptimised build vectorises
//! nothing, so it keeps only the copies that differ in what they compute or in the intrinsics that they call. It also gives
//! every inlined temporary its own place on the stack, so there the steps of an unrolled loop are calls.

#![allow(unsafe_code)]

pub(crate) mod cache;
pub(crate) mod halves;
#[cfg(feature = "alloc")]
pub(crate) mod pairs;
pub(crate) mod shuffle;
pub(crate) mod vector;

/// An instruction set. Holding a value proves that the processor has it.
pub trait Isa: Copy {
    /// Whether `mul_add` is one instruction, rather than a slow library call.
    const FMA: bool;
    /// Whether it has x86's conversions of `f16`.
    const F16C: bool = false;

    /// Calls `body`. The compiler knows that a `&mut` overlaps nothing else only where it is an argument of a call that
    /// LLVM itself inlines, which is why this is not `inline(always)`.
    #[inline]
    fn with_unaliased<T>(self, slice: &mut [T], body: impl FnOnce(&mut [T])) {
        body(slice);
    }
}

/// What every processor of the target has: SSE2 on x86-64, NEON on AArch64.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Isa for Baseline {
    const FMA: bool = crate::element::math::BASELINE_FMA;
}

impl Baseline {
    /// Kept out of line like its siblings, so that a caller holds only the choice between them.
    #[inline(always)]
    pub(crate) fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn apart<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        crate::indirect::indirect!(apart, kernel)
    }
}

macro_rules! x86_isa {
    ($name:ident, $($feature:tt),+) => {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        #[derive(Clone, Copy)]
        pub(crate) struct $name(());

        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        impl Isa for $name {
            const FMA: bool = true;
            const F16C: bool = true;

            #[inline(always)]
            fn with_unaliased<T>(self, slice: &mut [T], body: impl FnOnce(&mut [T])) {
                #[inline]
                $(#[target_feature(enable = $feature)])+
                fn enabled<T>(slice: &mut [T], body: impl FnOnce(&mut [T])) {
                    body(slice);
                }
                // SAFETY: as in `enter`.
                unsafe { enabled(slice, body) }
            }
        }

        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        impl $name {
            fn is_present() -> bool {
                #[cfg(feature = "std")]
                return $(std::arch::is_x86_feature_detected!($feature))&&+;
                #[cfg(not(feature = "std"))]
                return cfg!(all($(target_feature = $feature),+));
            }

            #[inline(always)]
            pub(crate) fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
                #[cfg_attr(precompiled, inline(never))]
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
                    kernel()
                }
                // SAFETY: `level` makes this token only after `is_present` has found these features.
                unsafe { crate::indirect::indirect!(unsafe enabled, kernel) }
            }
        }
    };
}
x86_isa!(Avx2, "avx2", "fma", "f16c");
x86_isa!(Avx512, "avx2", "fma", "f16c", "avx512f", "avx512bw", "avx512dq", "avx512vl");

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl From<Avx512> for Avx2 {
    #[inline(always)]
    fn from(_: Avx512) -> Self {
        Self(())
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", target_pointer_width = "64"))]
impl Avx2 {
    /// The token, if the chosen instruction set is this or a wider one.
    #[inline(always)]
    pub(crate) fn chosen() -> Option<Self> {
        match level() {
            Level::Baseline(_) => None,
            Level::Avx2(token) => Some(token),
            Level::Avx512(token) => Some(token.into()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Baseline(Baseline),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(Avx2),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512(Avx512),
}

impl From<Baseline> for Level {
    #[inline(always)]
    fn from(token: Baseline) -> Self {
        Self::Baseline(token)
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl From<Avx2> for Level {
    #[inline(always)]
    fn from(token: Avx2) -> Self {
        Self::Avx2(token)
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[inline(always)]
pub(crate) fn level() -> Level {
    Level::Baseline(Baseline)
}

/// The widest instruction set that the processor has and `SHAPEBOUND_SIMD` allows.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
pub(crate) fn level() -> Level {
    use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
    static VECTOR_BYTES: AtomicU8 = AtomicU8::new(0);

    #[cold]
    fn detect() -> u8 {
        #[cfg(feature = "std")]
        let cap = std::env::var_os("SHAPEBOUND_SIMD");
        #[cfg(feature = "std")]
        let capped_at = |name: &str| cap.as_deref().is_some_and(|cap| cap == name);
        #[cfg(not(feature = "std"))]
        let capped_at = |_: &str| false;

        let bytes = if capped_at("baseline") || !Avx2::is_present() {
            16
        } else if capped_at("avx2") || !Avx512::is_present() {
            32
        } else {
            64
        };
        VECTOR_BYTES.store(bytes, Relaxed);
        bytes
    }

    match match VECTOR_BYTES.load(Relaxed) {
        0 => detect(),
        known => known,
    } {
        32 => Level::Avx2(Avx2(())),
        64 => Level::Avx512(Avx512(())),
        _ => Level::Baseline(Baseline),
    }
}

/// Expands to one of two blocks, so that the other is not even checked.
#[cfg(not(unoptimised))]
macro_rules! if_optimised {
    ($optimised:block else $unoptimised:block) => {
        $optimised
    };
}
#[cfg(unoptimised)]
macro_rules! if_optimised {
    ($optimised:block else $unoptimised:block) => {
        $unoptimised
    };
}
pub(crate) use if_optimised;

/// Evaluates the body with the best instruction set, whose token it binds: `vectorized!(isa => sum(isa, xs))`.
/// Only what is inlined into the body is compiled for that set.
macro_rules! vectorized {
    (_ => $body:expr) => {
        $crate::kernel::simd::if_optimised!({ $crate::kernel::simd::vectorized!(_isa => $body) } else {
            $crate::kernel::simd::vectorized!(@baseline _, $body)
        })
    };
    (@baseline $isa:pat, $body:expr) => {{
        let token = $crate::kernel::simd::Baseline;
        $crate::kernel::simd::vectorized!(@ token, $isa, $body)
    }};
    ($isa:pat => $body:expr) => {
        match $crate::kernel::simd::level() {
            $crate::kernel::simd::Level::Baseline(token) => $crate::kernel::simd::vectorized!(@ token, $isa, $body),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::kernel::simd::Level::Avx2(token) => $crate::kernel::simd::vectorized!(@ token, $isa, $body),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::kernel::simd::Level::Avx512(token) => $crate::kernel::simd::vectorized!(@ token, $isa, $body),
        }
    };
    (@ $token:ident, $isa:pat, $body:expr) => {
        $token.enter(
            #[inline(always)]
            move || {
                let $isa = $token;
                $body
            },
        )
    };
}
pub(crate) use vectorized;

/// Like [`vectorized!`], for kernels that gain nothing from AVX-512 and so are not compiled for it.
macro_rules! vectorized_to_256 {
    (_ => $body:expr) => {
        $crate::kernel::simd::if_optimised!({ $crate::kernel::simd::vectorized_to_256!(_isa => $body) } else {
            $crate::kernel::simd::vectorized!(@baseline _, $body)
        })
    };
    ($isa:pat => $body:expr) => {{
        use $crate::kernel::simd::{self, Level};
        match simd::level() {
            Level::Baseline(token) => simd::vectorized!(@ token, $isa, $body),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            wide => {
                let token = match wide {
                    Level::Avx2(token) => token,
                    Level::Avx512(token) => token.into(),
                    Level::Baseline(_) => unreachable!(),
                };
                simd::vectorized!(@ token, $isa, $body)
            }
        }
    }};
}
pub(crate) use vectorized_to_256;

/// Like [`vectorized!`], for scalar code that asks no more of its token than [`Isa`] tells, which is the same for AVX2 and
/// AVX-512. With `isa if condition`, its steps depend on the token only where that constant holds.
macro_rules! auto_vectorized {
    ($isa:ident => $body:expr) => {
        $crate::kernel::simd::if_optimised!({ $crate::kernel::simd::vectorized!($isa => $body) } else {
            $crate::kernel::simd::vectorized_to_256!($isa => $body)
        })
    };
    ($isa:ident if $differs:expr => $body:expr) => {
        $crate::kernel::simd::if_optimised!({ $crate::kernel::simd::vectorized!($isa => $body) } else {
            if const { $differs } {
                $crate::kernel::simd::vectorized_to_256!($isa => $body)
            } else {
                $crate::kernel::simd::vectorized!(@baseline $isa, $body)
            }
        })
    };
}
pub(crate) use auto_vectorized;

/// A kernel's entry that is not generic, and that many programs never call. A debug build compiles it once, in this crate,
/// which may be the only one that is optimised. A release build leaves it to the crates that use it.
macro_rules! on_demand {
    ($entry:item) => {
        #[cfg_attr(any(unoptimised, precompiled), inline(never))]
        #[cfg_attr(not(any(unoptimised, precompiled)), inline)]
        $entry
    };
}
pub(crate) use on_demand;
