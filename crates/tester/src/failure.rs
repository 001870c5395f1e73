//! Why a test, or one of its calls, did not go through.

use std::fmt;

use hexshard_protocol::Refusal;
use hexshard_protocol::api::ScriptFault;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Within the game's folder.
    pub file: String,
    /// From 1, or 0 if it is not known.
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// Displays as `file:line: message`, with a line for each further place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    /// Where it went wrong, which may be in a script, and then the lines of the test that led there.
    pub places: Vec<Place>,
    /// A command that plays the failed seed again.
    pub replay: Option<String>,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), places: Vec::new(), replay: None }
    }

    pub(crate) fn at(file: &str, line: u32, message: impl Into<String>) -> Self {
        let place = (!file.is_empty()).then(|| Place { file: file.into(), line });
        Self { message: message.into(), places: place.into_iter().collect(), replay: None }
    }
}

impl From<ScriptFault> for Failure {
    fn from(ScriptFault { hook, file, line, message }: ScriptFault) -> Self {
        let when = if hook == "load" { "as the scripts loaded".into() } else { format!("in on.{hook}") };
        Self::at(&file, line, format!("{message} ({when})"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(first) = self.places.first() {
            write!(f, "{first}: ")?;
        }
        f.write_str(&self.message)?;
        // The test's line did not call the script's, and may have nothing to do with it.
        let is_in_script = self.places.first().is_some_and(|first| first.file.starts_with("scripts/"));
        let link = if is_in_script { "during" } else { "from" };
        self.places.iter().skip(1).try_for_each(|place| write!(f, "\n  {link} {place}"))?;
        self.replay.as_ref().map_or(Ok(()), |command| write!(f, "\nreplay: {command}"))
    }
}

/// What ends a call from a test.
#[derive(Debug, Clone)]
pub(crate) enum Stop {
    /// The game has said no, which a test may expect.
    Refused { what: String, refusal: Refusal },
    /// A player could not do it, as one who is logged out cannot. It ends a random player's action, and fails a test.
    Hindered(String),
    /// The test is over, whatever it does next.
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Failed(Failure::new(message))
    }
}

impl From<&str> for Stop {
    fn from(message: &str) -> Self {
        Self::Failed(Failure::new(message))
    }
}

pub(crate) type Done<T = ()> = Result<T, Stop>;
