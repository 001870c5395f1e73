//! Why a file cannot become a build.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    #[error("the file is not a .vox file, nor a .schem, .schematic, .litematic or structure .nbt file")]
    UnknownFormat,
    #[error("the file ends early: it may have been cut off while it was copied")]
    Truncated,
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error("the file holds no blocks")]
    Empty,
    #[error("the file holds only blocks that are left out, such as {0}: the game's [import] can map them")]
    AllLeftOut(String),
    #[error("the file unpacks to more than the limit of {0} bytes")]
    UnpacksTooLarge(u64),
    #[error("the file lists more than {0} cells, air included: cut it down to the build")]
    TooManyCells(u64),
    #[error(
        "the file holds more than {0} separate values: save it as a .schem or .litematic file, without entities"
    )]
    TooManyValues(u64),
    #[error("the build has more than the {0} blocks that the zone may hold")]
    TooManyBlocks(u64),
    #[error("the build is spread over more than {0} chunks: import it in parts")]
    TooScattered(usize),
    #[error("the build is {}×{}×{} blocks (x, y up, z) and does not fit at that place", size[0], size[1], size[2])]
    DoesNotFit { size: [i64; 3] },
}
