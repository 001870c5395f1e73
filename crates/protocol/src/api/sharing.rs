//! How the instances of an owned zone share its values, timers and things: by optimistic concurrency.
//!
//! Each commit that changes a record raises the zone's revision. An instance says which revision it has and what each
//! action read, and is refused with `changed` if another has written any of that since.

use std::collections::BTreeMap;

use hexshard_world::{Block, BlockPos};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::schema::{Object, ObjectBuilder, OneOfBuilder, Ref, Schema, Type};

use super::{Saved, Thing, Timer};
use crate::EntityId;

/// Something that an action's outcome rests on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Read {
    Value(String),
    Timer(String),
    #[schema(value_type = u64)]
    Thing(EntityId),
    /// Which things there are. It changes when one is added or removed.
    ThingList,
    /// Every value, timer and thing, for an action that has read too many to list.
    AllRecords,
    /// The zone's terms at this version.
    Terms(u64),
    /// What a cell held before the action.
    Cell {
        #[schema(value_type = [i32; 3])]
        cell: BlockPos,
        #[schema(value_type = u16)]
        block: Block,
    },
}

impl Read {
    /// The most that one action lists, apart from cells.
    pub const MAX_PER_ACTION: usize = 256;
    pub const MAX_CELLS: usize = 4096;

    pub fn as_cell(&self) -> Option<(BlockPos, Block)> {
        if let Self::Cell { cell, block } = *self { Some((cell, block)) } else { None }
    }
}

/// The records that others have changed since a revision, as they now stand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RecordChanges {
    /// The revision that this brings the server up to.
    pub revision: u64,
    /// The changes since the revision asked for are no longer kept. So this lists every record that the zone has,
    /// the server's own too, and any other is gone.
    pub is_complete: bool,
    #[schema(schema_with = by_name::<Saved>)]
    pub values: BTreeMap<String, Option<Saved>>,
    #[schema(schema_with = by_name::<Timer>)]
    pub timers: BTreeMap<String, Option<Timer>>,
    pub things: Vec<Thing>,
    #[schema(value_type = Vec<u64>)]
    pub removed_things: Vec<EntityId>,
}

/// The derive cannot describe a map whose entries may be null.
fn by_name<T: ToSchema>() -> Object {
    let record =
        OneOfBuilder::new().item(Object::with_type(Type::Null)).item(Ref::from_schema_name(T::name()));
    ObjectBuilder::new()
        .description(Some("By name. Null for one that has been removed."))
        .additional_properties(Some(Schema::OneOf(record.build())))
        .build()
}
