//! Lets a higher layer take over an operation that has one of its values among the operands.

/// Who computes an operation.
pub trait Follower {
    /// The first of the two that is not [`Plain`], if either is not.
    type Or<Other: Follower>: Follower;
}

/// Every operand is a tensor or a scalar.
pub struct Plain;

impl Follower for Plain {
    type Or<Other: Follower> = Other;
}
