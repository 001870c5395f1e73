//! Bit streams, least significant bit first, and the exponential Golomb codes written to them.

use super::WireError;

/// The length in bits of `value` in the code of the given order.
pub(super) fn code_len(value: u32, order: u32) -> u32 {
    2 * ((u64::from(value) >> order) + 1).ilog2() + 1 + order
}

pub(super) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    word: u64,
    filled: u32,
}

impl<'a> BitWriter<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, word: 0, filled: 0 }
    }

    /// Writes the low `count` bits, 33 at most.
    pub(super) fn bits(&mut self, value: u64, count: u32) {
        self.word |= (value & ((1 << count) - 1)) << self.filled;
        self.filled += count;
        while self.filled >= 8 {
            self.out.push(self.word as u8);
            self.word >>= 8;
            self.filled -= 8;
        }
    }

    /// With `n = value + (1 << order)`, whose top bit is bit `width`: `width - order` zeros, a one, and
    /// then the bits of `n` below its top one.
    pub(super) fn code(&mut self, value: u32, order: u32) {
        let n = u64::from(value) + (1 << order);
        let zeros = n.ilog2() - order;
        self.bits(1 << zeros, zeros + 1);
        self.bits(n, zeros + order);
    }

    pub(super) fn finish(mut self) {
        self.bits(0, 7);
    }
}

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    word: u64,
    filled: u32,
}

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, word: 0, filled: 0 }
    }

    fn refill(&mut self) {
        while self.filled <= 56
            && let Some(&byte) = self.bytes.split_off_first()
        {
            self.word |= u64::from(byte) << self.filled;
            self.filled += 8;
        }
    }

    pub(super) fn bits(&mut self, count: u32) -> Result<u64, WireError> {
        self.refill();
        self.filled = self.filled.checked_sub(count).ok_or(WireError::Truncated)?;
        let value = self.word & ((1 << count) - 1);
        self.word >>= count;
        Ok(value)
    }

    pub(super) fn code(&mut self, order: u32) -> Result<u32, WireError> {
        self.refill();
        let zeros = self.word.trailing_zeros().min(33);
        self.bits(zeros + 1)?;
        let n = 1 << (zeros + order) | self.bits(zeros + order)?;
        u32::try_from(n - (1 << order)).or(Err(WireError::Malformed("a delta is too large")))
    }
}
