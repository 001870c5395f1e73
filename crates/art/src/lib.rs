//! Checks a game's images, models, sounds and fonts, so that a file which a browser could not use is found before it is
//! published.

mod font;
mod model;
mod picture;
mod roles;
mod sound;

pub use font::check_font;
pub use model::{Model, read_model};
pub use picture::{MAX_IMAGE_SIDE, check_image};
pub use roles::{ROLES, guess_clip, guess_hand};
pub use sound::check_sound;

/// What is wrong with a file. It follows the file's name in a sentence.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Flaw(String);

impl Flaw {
    fn new<T>(problem: impl std::fmt::Display) -> Result<T, Self> {
        Err(Self(problem.to_string()))
    }

    fn damaged(cause: impl std::fmt::Display) -> Self {
        Self(format!("is damaged ({:.120}): export it again", cause.to_string().trim()))
    }
}
