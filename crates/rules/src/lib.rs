//! Hexshard game folders, and the Luau scripts behind a zone's hooks.

mod folder;
mod script;
mod suggestion;

pub use folder::{Mistakes, frontier, read_files, read_folder, starter_files};
pub use script::{API_SOURCE, Budget, Program};
#[doc(hidden)]
pub use suggestion::nearest_within;
