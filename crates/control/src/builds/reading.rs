//! Reading an uploaded file as a build, and the refusals of one that cannot be.

use hexshard_builds::{Build, BuildError, Limits};
use hexshard_protocol::{Code, Refusal};
use hexshard_world::{BlockPos, Cuboid};

use crate::capacity::spool::Spool;
use crate::context::Context;
use crate::game_revision::GameRevision;
use crate::refusals::ServiceResult;

/// Where a build must fit.
pub(super) struct Room {
    pub(super) cells: Cuboid,
    /// The same, in words.
    pub(super) extent: String,
    pub(super) max_blocks: u64,
}

pub(super) async fn read(
    cx: &Context,
    spool: &mut Spool,
    game: &GameRevision,
    at: BlockPos,
    room: &Room,
) -> ServiceResult<Result<Build, BuildError>> {
    let max_unpacked_bytes = cx.limits().unpacked_bytes as u64;
    let limits = Limits { room: room.cells, max_blocks: room.max_blocks, max_unpacked_bytes };
    Ok(Build::read_in(&spool.read(u64::MAX).await?, at, limits, game))
}

impl Room {
    pub(super) fn refusal(&self, error: BuildError) -> Refusal {
        let code = match error {
            BuildError::DoesNotFit { .. } => {
                return Refusal::new(Code::OutOfBounds, format!("{error}: there is room in {}", self.extent));
            }
            BuildError::UnknownFormat => Code::UnknownFormat,
            BuildError::Truncated => Code::FileTruncated,
            BuildError::Empty | BuildError::AllLeftOut(_) => Code::FileEmpty,
            BuildError::UnpacksTooLarge(_) => Code::UnpacksTooLarge,
            BuildError::TooManyBlocks(_) => Code::BlockLimit,
            BuildError::TooScattered(_) | BuildError::TooManyCells(_) | BuildError::TooManyValues(_) => {
                Code::TooLarge
            }
            _ => Code::FileDamaged,
        };
        Refusal::new(code, error.to_string())
    }
}
