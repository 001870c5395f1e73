//! The entries of lists that a client lends until it is next asked for them.

use crate::space::HsVec3;
use crate::text::HsText;

/// As it should be drawn now.
#[repr(C)]
pub struct HsProjectile {
    /// It keeps its id from hex to hex.
    pub id: u32,
    pub kind: u16,
    pub position: HsVec3,
    pub velocity: HsVec3,
    /// Room for later versions.
    pub reserved: [u64; 4],
}

/// One of the bag's items that has data of its own.
#[repr(C)]
pub struct HsUniqueItem {
    pub unique: u64,
    pub item: u16,
    pub json: HsText,
    /// Room for later versions.
    pub reserved: [u64; 4],
}
