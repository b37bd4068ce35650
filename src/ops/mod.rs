//! The public operations, a file for each family.

mod along;
mod apply;
mod assign;
mod binary;
mod map;
mod operators;
mod reduce;
mod unary;
