//! Hexshard game folders, and the Luau scripts behind a zone's hooks.

mod folder;
mod pasted;
mod script;
mod suggestion;

#[doc(hidden)]
pub use folder::{GAME_PARTS, MAX_GAME_ENTRIES, read_files};
pub use folder::{Mistakes, frontier, read_folder, starter_files};
#[doc(hidden)]
pub use pasted::{invisible_in, pasted_into_toml};
pub use script::Budget;
#[doc(hidden)]
pub use script::{API_SOURCE, Program, testing};
#[doc(hidden)]
pub use suggestion::nearest_within;
