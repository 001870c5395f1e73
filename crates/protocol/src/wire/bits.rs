//! Bit streams, least significant bit first, and the exponential Golomb codes written to them.

use super::WireError;

pub(super) const ORDER_BITS: u32 = 3;
const ORDERS: u32 = 1 << ORDER_BITS;

/// The length in bits of `value` in the code of each order, as eight 16-bit lanes. So one addition sums them all.
const fn code_lengths(value: u32) -> u128 {
    let (mut lanes, mut order) = (0, 0);
    while order < ORDERS {
        lanes |= ((2 * ((value as u64 >> order) + 1).ilog2() + 1 + order) as u128) << (16 * order);
        order += 1;
    }
    lanes
}

static SMALL_CODE_LENGTHS: [u128; 256] = {
    let (mut table, mut value) = ([0; 256], 0);
    while value < table.len() {
        table[value] = code_lengths(value as u32);
        value += 1;
    }
    table
};

/// The lowest order that gives the shortest codes, for up to a thousand values.
pub(super) fn best_order(values: impl Iterator<Item = u32>) -> u32 {
    let lengths =
        |value| SMALL_CODE_LENGTHS.get(value as usize).copied().unwrap_or_else(|| code_lengths(value));
    let lanes: u128 = values.map(lengths).sum();
    (0..ORDERS).min_by_key(|order| (lanes >> (16 * order)) as u16).unwrap_or(0)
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
        while self.filled >= 32 {
            self.out.extend_from_slice(&(self.word as u32).to_le_bytes());
            self.word >>= 32;
            self.filled -= 32;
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

    pub(super) fn finish(self) {
        self.out.extend_from_slice(&self.word.to_le_bytes()[..self.filled.div_ceil(8) as usize]);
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
        if self.filled <= 32
            && let Some((four, rest)) = self.bytes.split_first_chunk()
        {
            (self.word, self.bytes) = (self.word | u64::from(u32::from_le_bytes(*four)) << self.filled, rest);
            self.filled += 32;
        }
        while self.filled <= 40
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
