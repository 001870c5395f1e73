//! The form of a function that scripts call.

use hexshard_zone::HookResult;
use mlua::Value;

use crate::script::call::{Call, Done};

pub(in crate::script) type Function = (&'static str, fn(&mut Call<'_>) -> Done);

pub(super) fn nothing(result: HookResult) -> Done {
    Ok(result.map(|()| Value::Nil)?)
}
