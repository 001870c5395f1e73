//! Strings, on their way in from C and out to it.

use std::ffi::{CStr, CString, c_char};

use crate::vector::HsVec3;

/// UTF-8 that ends in a zero. The SDK copies what it is given, and never gives null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct HsText(*const c_char);

impl HsText {
    pub(crate) const EMPTY: Self = Self(c"".as_ptr());

    /// `None` for null. Only for arguments, within the call that brought them.
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the header asks for a string that ends in a zero and lasts for the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }
}

/// Owns the strings and points of one answer to C, until the next answer of its kind.
#[derive(Default)]
pub(crate) struct Texts {
    strings: Vec<CString>,
    points: Vec<HsVec3>,
}

impl Texts {
    pub(crate) fn renew(&mut self) -> &mut Self {
        self.strings.clear();
        self
    }

    pub(crate) fn keep(&mut self, text: &str) -> HsText {
        if text.is_empty() {
            return HsText::EMPTY;
        }
        // A zero would cut the string short.
        self.strings.push(CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default());
        self.strings.last().map_or(HsText::EMPTY, |kept| HsText(kept.as_ptr()))
    }

    /// An answer has one list at most. Null if it is empty.
    pub(crate) fn keep_points(&mut self, points: Vec<HsVec3>) -> *const HsVec3 {
        self.points = points;
        if self.points.is_empty() { std::ptr::null() } else { self.points.as_ptr() }
    }
}
