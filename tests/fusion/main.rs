//! `fuse!` and `fuse_mut!`.

#![cfg(feature = "std")]

mod failures;
mod kinds;
mod random_views;
