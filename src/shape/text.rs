//! Messages for the checks that run in `const` blocks, where `format!` does not.

/// A message under construction: `ConstText::new("cannot hold ").num(n).str(" bytes").fail()`.
pub(crate) struct ConstText {
    bytes: [u8; Self::CAPACITY],
    len: usize,
}

impl ConstText {
    /// Room for nine shapes of six 20-digit lengths, and a sentence.
    const CAPACITY: usize = 1536;

    pub(crate) const fn new(start: &str) -> Self {
        Self { bytes: [0; Self::CAPACITY], len: 0 }.str(start)
    }

    pub(crate) const fn str(mut self, text: &str) -> Self {
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    pub(crate) const fn num(mut self, n: usize) -> Self {
        if n >= 10 {
            self = self.num(n / 10);
        }
        self.bytes[self.len] = b'0' + (n % 10) as u8;
        self.len += 1;
        self
    }

    /// Writes a length, or `dyn`.
    pub(crate) const fn dim(self, len: Option<usize>) -> Self {
        match len {
            Some(len) => self.num(len),
            None => self.str("dyn"),
        }
    }

    /// Writes a shape's `LENS` as `[dyn, 3]`.
    pub(crate) const fn shape(mut self, lens: &[Option<usize>]) -> Self {
        self = self.str("[");
        let mut axis = 0;
        while axis < lens.len() {
            self = self.str(if axis > 0 { ", " } else { "" }).dim(lens[axis]);
            axis += 1;
        }
        self.str("]")
    }

    /// Stops the build with this message.
    #[track_caller]
    pub(crate) const fn fail(&self) -> ! {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => unreachable!(),
        }
    }
}
