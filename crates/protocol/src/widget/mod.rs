//! A game's interface as data: trees of plain widgets, which the wire carries as JSON. None holds markup.

mod answer;
mod check;
mod tree;

#[doc(hidden)]
pub use answer::{Number, check_text};
pub use tree::{
    Align, Anchor, Field, Grid, Input, Near, Picture, Point, Root, Row, Selection, Stack, Tab, TextStyle,
    Widget,
};

/// The most that a field or a command's text can be told to take.
pub const MAX_INPUT_CHARS: u16 = 2000;
pub const USUAL_INPUT_CHARS: u16 = 200;
/// The action that the rules hear when a player closes a window.
pub const CLOSE: &str = "close";
/// The one that they hear for a move out of a grid that names none.
pub const MOVE: &str = "move";
