//! What every call from C passes through: its arguments are checked, and a failure or a panic becomes a
//! result.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use hexshard_protocol::{Code, Refusal};
use serde::de::DeserializeOwned;

use crate::text::{HsText, Texts};

/// Grows whenever a struct or a function changes its form. A new field in `reserved` space is no such change.
pub const HS_ABI_VERSION: u32 = 1;
const MAX_JSON_BYTES: usize = 64 * 1024;

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HsResult {
    Ok,
    /// There is nothing to give, such as an event or a chunk. It is no error.
    None,
    /// A null pointer, text that is not UTF-8, or a value that is out of range. Nothing was done.
    BadArgument,
    /// Nothing was done, and `hs_last_error` has the code.
    Refused,
    /// A fault in the SDK. Destroy the handle: every other call on it now fails.
    Panic,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct HsError {
    /// One of the HTTP API's codes, such as `too_far`.
    pub code: HsText,
    pub message: HsText,
}

pub enum Fault {
    Nothing,
    BadArgument(String),
    Refused(Refusal),
    Panic(String),
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(crate) type FfiResult<T = ()> = Result<T, Fault>;

thread_local! {
    static LAST_ERROR: RefCell<(HsError, Texts)> =
        RefCell::new((HsError { code: HsText::EMPTY, message: HsText::EMPTY }, Texts::default()));
}

/// The library's `HS_ABI_VERSION`, to compare with the header's.
#[unsafe(no_mangle)]
pub extern "C" fn hs_abi_version() -> u32 {
    HS_ABI_VERSION
}

/// Why this thread's last failed call failed. The strings last until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn hs_last_error() -> HsError {
    let none = HsError { code: HsText::EMPTY, message: HsText::EMPTY };
    LAST_ERROR.try_with(|last| last.borrow().0).unwrap_or(none)
}

pub(crate) fn guard(work: impl FnOnce() -> FfiResult) -> HsResult {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| Err(panicked(&*cause)));
    let (result, code, message) = match outcome {
        Ok(()) => return HsResult::Ok,
        Err(Fault::Nothing) => return HsResult::None,
        Err(Fault::BadArgument(message)) => (HsResult::BadArgument, Code::BadRequest, message),
        Err(Fault::Refused(Refusal { code, message })) => (HsResult::Refused, code, message),
        Err(Fault::Panic(message)) => (HsResult::Panic, Code::Internal, message),
    };
    // A C++ destructor may call while the thread is ending, when there is nowhere to keep it.
    let _ = LAST_ERROR.try_with(|last| {
        let (error, texts) = &mut *last.borrow_mut();
        *error = HsError { code: texts.renew().keep(code.as_str()), message: texts.keep(&message) };
    });
    result
}

fn panicked(cause: &(dyn Any + Send)) -> Fault {
    let text = cause.downcast_ref::<String>().map(String::as_str).or_else(|| cause.downcast_ref().copied());
    Fault::Panic(format!("the SDK has failed: {}", text.unwrap_or("no reason was given")))
}

/// State that is not used again after a panic, which may have left it half changed.
pub struct Guarded<T> {
    state: T,
    is_broken: bool,
}

impl<T> Guarded<T> {
    pub fn new(state: T) -> Self {
        Self { state, is_broken: false }
    }

    pub fn call(handle: Option<&mut Self>, work: impl FnOnce(&mut T) -> Result<(), Fault>) -> HsResult {
        guard(|| {
            let handle = given(handle, "the handle")?;
            if std::mem::replace(&mut handle.is_broken, true) {
                return Err(Fault::Panic("the SDK failed in an earlier call: destroy this handle".into()));
            }
            let answer = work(&mut handle.state);
            handle.is_broken = false;
            answer
        })
    }
}

/// Makes a handle, or leaves null in its place.
pub(crate) fn create<H>(
    out: Option<&mut MaybeUninit<*mut H>>,
    make: impl FnOnce() -> FfiResult<H>,
) -> HsResult {
    guard(|| {
        let out = given(out, "the place for the handle")?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub(crate) fn destroy<H>(handle: Option<Box<H>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Checks the place for an answer before working it out.
pub(crate) fn give<T>(out: Option<&mut MaybeUninit<T>>, work: impl FnOnce() -> FfiResult<T>) -> FfiResult {
    given(out, "the place for the answer")?.write(work()?);
    Ok(())
}

/// Tells a request's number to a caller who wants it.
pub(crate) fn number(out: Option<&mut MaybeUninit<u64>>, request: u64) {
    if let Some(out) = out {
        out.write(request);
    }
}

pub(crate) fn given<T>(argument: Option<T>, name: &str) -> FfiResult<T> {
    argument.ok_or_else(|| Fault::BadArgument(format!("{name} is null")))
}

/// A later version may give those bytes a meaning, with zero for what happens now.
pub(crate) fn check_reserved(reserved: [u64; 4]) -> FfiResult {
    if reserved == [0; 4] {
        Ok(())
    } else {
        Err(bad("reserved", "it is not zero: zero the whole config first"))
    }
}

pub(crate) fn bad(name: &str, problem: impl Display) -> Fault {
    Fault::BadArgument(format!("{name}: {problem}"))
}

impl HsText {
    /// `None` for null and for an empty string.
    pub(crate) fn optional(&self, name: &str) -> FfiResult<Option<&str>> {
        let bytes = self.bytes().filter(|bytes| !bytes.is_empty());
        bytes.map(str::from_utf8).transpose().map_err(|_| bad(name, "it is not UTF-8"))
    }

    pub(crate) fn required(&self, name: &str) -> FfiResult<&str> {
        given(self.bytes(), name)?;
        Ok(self.optional(name)?.unwrap_or_default())
    }

    /// Up to the 64 KiB that control keeps of a game's own data.
    pub(crate) fn json<T: DeserializeOwned>(&self, name: &str) -> FfiResult<T> {
        let text = self.required(name)?;
        if text.len() > MAX_JSON_BYTES {
            return Err(
                Refusal::new(Code::TooLarge, format!("{name} has at most {MAX_JSON_BYTES} bytes")).into()
            );
        }
        serde_json::from_str(text).map_err(|error| bad(name, error))
    }

    pub(crate) fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> FfiResult<T> {
        self.required(name)?.parse().map_err(|error| bad(name, error))
    }
}
