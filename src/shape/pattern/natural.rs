//! Products and exact quotients of typenum's numbers, and masks over lists.
//!
//! Each operator of typenum's own leaves a trail of bounds, which the compiler proves again in every pass: a division
//! took it 25 ms. These are total functions, with no bound to prove.

use typenum::{B0, B1, U1, UInt, UTerm};

pub trait Flag {
    type Not: Flag;
    type And<A: Flag>: Flag;
    type Xor<A: Flag>: Flag;
    type Majority<A: Flag, B: Flag>: Flag;
    /// As a number.
    type Value: Natural;
    /// `N` plus this.
    type Added<N: Natural>: Natural;
    /// `Sum`, plus `N` if this is set.
    type Gather<N: Natural, Sum: Natural>: Natural;
    /// `N` over the number whose lowest bit this is, and whose other bits are `High`.
    type Divide<N: Natural, High: Natural>: Natural;
    /// The number whose lowest bit this is, and whose other bits are `High`, over the odd `D`.
    type OverOdd<High: Natural, D: Natural>: Natural;
    /// `Rest`, after `X` if this is set.
    type Keep<X, Rest: List>: List;
}

impl Flag for B0 {
    type Not = B1;
    type And<A: Flag> = B0;
    type Xor<A: Flag> = A;
    type Majority<A: Flag, B: Flag> = A::And<B>;
    type Value = UTerm;
    type Added<N: Natural> = N;
    type Gather<N: Natural, Sum: Natural> = Sum;
    type Divide<N: Natural, High: Natural> = High::Dividing<N::Half>;
    type OverOdd<High: Natural, D: Natural> = Then<High::OverOdd<D>, B0>;
    type Keep<X, Rest: List> = Rest;
}

impl Flag for B1 {
    type Not = B0;
    type And<A: Flag> = A;
    type Xor<A: Flag> = A::Not;
    type Majority<A: Flag, B: Flag> = <<A::Not as Flag>::And<B::Not> as Flag>::Not;
    type Value = U1;
    type Added<N: Natural> = N::Next;
    type Gather<N: Natural, Sum: Natural> = Sum::Plus<N, B0>;
    type Divide<N: Natural, High: Natural> = High::DividingAsOdd<N>;
    type OverOdd<High: Natural, D: Natural> = UInt<<High::Less<D::Half, B0> as Natural>::OverOdd<D>, B1>;
    type Keep<X, Rest: List> = (X, Rest);
}

/// A number. A quotient is found from its lowest bit, and means nothing unless it is exact.
pub trait Natural {
    type Half: Natural;
    type Low: Flag;
    type IsZero: Flag;
    type Equals<N: Natural>: Flag;
    /// Twice this, plus a bit.
    type Then<Low: Flag>: Natural;
    type Next: Natural;
    type Plus<N: Natural, Carry: Flag>: Natural;
    /// It wraps below zero.
    type Less<N: Natural, Borrow: Flag>: Natural;
    type Times<N: Natural>: Natural;
    /// `N` over this.
    type Dividing<N: Natural>: Natural;
    /// `N` over twice this plus one.
    type DividingAsOdd<N: Natural>: Natural;
    type OverOdd<D: Natural>: Natural;
    /// The entries of `L` whose bits are set, followed by `Tail`.
    type Pick<L: List, Tail: List>: List;
}

type Then<N, Low> = <N as Natural>::Then<Low>;
type Parity<A, B, C> = <A as Flag>::Xor<<B as Flag>::Xor<C>>;

impl Natural for UTerm {
    type Half = Self;
    type Low = B0;
    type IsZero = B1;
    type Equals<N: Natural> = N::IsZero;
    type Then<Low: Flag> = Low::Value;
    type Next = U1;
    type Plus<N: Natural, Carry: Flag> = Carry::Added<N>;
    type Less<N: Natural, Borrow: Flag> = Self;
    type Times<N: Natural> = Self;
    type Dividing<N: Natural> = Self;
    type DividingAsOdd<N: Natural> = N;
    type OverOdd<D: Natural> = Self;
    type Pick<L: List, Tail: List> = Tail;
}

impl<High: Natural, Low: Flag> Natural for UInt<High, Low> {
    type Half = High;
    type Low = Low;
    type IsZero = B0;
    type Equals<N: Natural> = <Low::Xor<<N::Low as Flag>::Not> as Flag>::And<High::Equals<N::Half>>;
    type Then<Last: Flag> = UInt<Self, Last>;
    type Next = UInt<Low::Added<High>, Low::Not>;
    type Plus<N: Natural, Carry: Flag> =
        UInt<High::Plus<N::Half, Low::Majority<N::Low, Carry>>, Parity<Low, N::Low, Carry>>;
    type Less<N: Natural, Borrow: Flag> =
        Then<High::Less<N::Half, <Low::Not as Flag>::Majority<N::Low, Borrow>>, Parity<Low, N::Low, Borrow>>;
    type Times<N: Natural> = Low::Gather<N, Then<High::Times<N>, B0>>;
    type Dividing<N: Natural> = Low::Divide<N, High>;
    type DividingAsOdd<N: Natural> = N::OverOdd<UInt<Self, B1>>;
    type OverOdd<D: Natural> = Low::OverOdd<High, D>;
    type Pick<L: List, Tail: List> = L::Picked<High, Low, Tail>;
}

/// Pairs that end in `()`.
pub trait List {
    /// See [`Natural::Pick`]. `First` is the bit of the first entry.
    type Picked<Others: Natural, First: Flag, Tail: List>: List;
}

impl List for () {
    type Picked<Others: Natural, First: Flag, Tail: List> = Tail;
}

impl<X, Rest: List> List for (X, Rest) {
    type Picked<Others: Natural, First: Flag, Tail: List> = First::Keep<X, Others::Pick<Rest, Tail>>;
}
