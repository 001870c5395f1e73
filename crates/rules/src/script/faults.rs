//! Finding the place in a game's scripts where something went wrong.

use hexshard_protocol::api::ScriptFault;
use mlua::{Error, Lua};

const MAX_MESSAGE_CHARS: usize = 400;
/// Deep enough to see past the host's own frames.
const MAX_FRAMES: usize = 16;
/// What the host's own Luau is called in a stack.
pub(super) const RUNTIME: &str = "hexshard";

pub(super) fn fault(file: &str, line: usize, message: &str) -> ScriptFault {
    let line = line.try_into().unwrap_or(0);
    let plain = message.chars().map(|it| if it.is_control() { ' ' } else { it });
    ScriptFault {
        hook: "load".into(),
        file: file.into(),
        line,
        message: plain.take(MAX_MESSAGE_CHARS).collect(),
    }
}

/// The innermost file and line of the game's own that is running.
pub(super) fn running_line(lua: &Lua) -> Option<(String, usize)> {
    let frames = (0..MAX_FRAMES).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            let source = frame.source().source?;
            let file = source.strip_prefix('=').filter(|file| *file != RUNTIME)?;
            Some((file.to_owned(), frame.current_line().filter(|&line| line > 0)?))
        })
    });
    frames.flatten().next()
}

pub(super) fn fault_here(lua: &Lua, message: &str) -> ScriptFault {
    let (file, line) = running_line(lua).unwrap_or_default();
    fault(&file, line, message)
}

/// Splits `file:12: message`, as Luau words its errors.
pub(super) fn split_place(text: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = text.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    let is_script = file.is_empty() || file == RUNTIME || file.to_lowercase().ends_with(".luau");
    is_script.then_some((file, line.parse().ok()?, message))
}

/// What an error says, without its place or a traceback.
pub(super) fn words_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => words_of(cause),
        Error::RuntimeError(text) | Error::MemoryError(text) | Error::SyntaxError { message: text, .. } => {
            let text = text.split("\nstack traceback").next().unwrap_or(text);
            split_place(text).map_or(text, |(_, _, message)| message).into()
        }
        other => other.to_string(),
    }
}
