//! Nested loops that walk several operands together.

use super::PerAxis;

pub(crate) type Loop = LoopOf<4>;
pub(crate) type Nest = NestOf<4>;

/// One loop: its length, and how far each of up to `N` operands moves per turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopOf<const N: usize> {
    pub(crate) len: usize,
    pub(crate) strides: [isize; N],
}

impl<const N: usize> Default for LoopOf<N> {
    #[inline]
    fn default() -> Self {
        Self { len: 0, strides: [0; N] }
    }
}

impl<const N: usize> LoopOf<N> {
    pub(crate) const ONCE: Self = Self { len: 1, strides: [0; N] };

    /// Moves each operand's offset by `turns` turns.
    #[inline]
    pub(crate) fn advanced(&self, offsets: [isize; N], turns: usize) -> [isize; N] {
        core::array::from_fn(|operand| {
            offsets[operand].wrapping_add(self.strides[operand].wrapping_mul(turns as isize))
        })
    }

    /// How far an operand moves per turn, in either direction.
    #[inline]
    pub(crate) fn reach(&self, operand: usize) -> usize {
        self.strides[operand].unsigned_abs()
    }
}

/// Loops from the outermost to the innermost, with none of length one, and neighbours merged where every operand allows.
#[derive(Clone, Debug, Default)]
pub(crate) struct NestOf<const N: usize>(PerAxis<LoopOf<N>>);

impl<const N: usize> NestOf<N> {
    /// Keeps the order of the loops.
    pub(crate) fn new(loops: impl Iterator<Item = LoopOf<N>>) -> Self {
        let mut merged = PerAxis::<LoopOf<N>>::new();
        for inner in loops.filter(|inner| inner.len != 1) {
            match merged.last_mut() {
                Some(outer) if outer.strides == inner.advanced([0; N], inner.len) => {
                    *outer = LoopOf { len: outer.len * inner.len, ..inner };
                }
                _ => merged.push(inner),
            }
        }
        Self(merged)
    }

    /// Reorders the loops so that operand 0 is walked in the order of its memory. Loops that leave it in place go outside.
    pub(crate) fn in_memory_order(loops: impl Iterator<Item = LoopOf<N>>) -> Self {
        let mut sorted = PerAxis::<LoopOf<N>>::new();
        let key = |each: &LoopOf<N>| each.reach(0).wrapping_sub(1);
        for next in loops.filter(|next| next.len != 1) {
            sorted.insert(sorted.partition_point(|outer| key(outer) >= key(&next)), next);
        }
        Self::new(sorted.iter().copied())
    }

    pub(crate) fn loops(&self) -> &[LoopOf<N>] {
        &self.0
    }

    /// The number of turns of the innermost body.
    pub(crate) fn turns(&self) -> usize {
        self.0.iter().map(|each| each.len).product()
    }

    pub(crate) fn take(&mut self, position: usize) -> LoopOf<N> {
        self.0.remove(position)
    }

    pub(crate) fn take_innermost(&mut self) -> LoopOf<N> {
        self.0.pop().unwrap_or(LoopOf::ONCE)
    }

    /// Takes the innermost loop if it has at least `enough` turns, and else the longest, so as to spread overheads.
    pub(crate) fn take_long(&mut self, enough: usize) -> LoopOf<N> {
        let longest = self.0.iter().enumerate().max_by_key(|(_, each)| each.len.min(enough));
        longest.map(|(position, _)| position).map_or(LoopOf::ONCE, |position| self.take(position))
    }

    /// Whether an operand's next turn lies within one turn of `other`, which was taken from further out. A part of `other`
    /// should then meet every turn before the next part does, so that memory is passed through once.
    #[inline]
    pub(crate) fn turns_within(&self, other: &LoopOf<N>, operand: usize) -> bool {
        self.0.last().is_some_and(|next| (1..other.reach(operand)).contains(&next.reach(operand)))
    }

    /// Each operand's offset at one turn, counted in row-major order.
    #[inline]
    pub(crate) fn offsets(&self, mut turn: usize) -> [isize; N] {
        self.0.iter().rev().fold([0; N], |offsets, each| {
            let within = turn % each.len;
            turn /= each.len;
            each.advanced(offsets, within)
        })
    }
}
