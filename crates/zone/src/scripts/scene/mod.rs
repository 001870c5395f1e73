//! The script API over a transaction: it checks a hook's arguments and holds it to its limits.

mod combat;
mod community;
mod entities;
mod inventories;
mod land;
mod memory;
mod moving_items;
mod presenting;
mod sales;
mod uniques;
mod worlds;

use hexshard_protocol::api::{Operation, Petition, Records, Saved};
use hexshard_protocol::{Code, EntityId, GameState, Refusal, ZoneId};
use hexshard_world::Position;
use serde_json::Value;

use super::Cause;
use crate::attack::ItemUse;
use crate::rules::{HookError, HookResult, Scene, Sealed};
use crate::world::{Savepoint, Transaction, storage_away};

/// For one value, message or entity's data, as JSON.
const MAX_DATA_BYTES: usize = 16 << 10;
/// For one hook, all told.
const MAX_CHANGES: usize = 4096;
const MAX_BYTES: usize = 1 << 20;
/// For the zone: the effects that wait for a tick to carry them out.
const MAX_WAITING_EFFECTS: usize = 65_536;

pub(crate) struct HookScene<'t, 'w> {
    tx: &'t mut Transaction<'w>,
    cause: Cause,
    start: Savepoint,
    bytes: usize,
    /// The hexes that it has sent its own actor to.
    journeys: Vec<ZoneId>,
    /// That which the hook answers.
    item_use: Option<ItemUse>,
    /// The entity that its actor is dealing with.
    host: Option<EntityId>,
}

impl Sealed for HookScene<'_, '_> {}
impl Scene for HookScene<'_, '_> {}

/// The data, if the game's version is the one that saved it.
pub(crate) fn current_data(saved_by: u32, data: &GameState, version: u32) -> HookResult<&Value> {
    if saved_by == version || saved_by == 0 || data.0.is_null() {
        return Ok(&data.0);
    }
    if saved_by > version {
        // Another server has reloaded first.
        return Err(HookError::Refused(Refusal::new(Code::Undone, "the game is being updated: try again")));
    }
    Err(HookError::fail(format!(
        "this data is of version {saved_by} of the game, and `migrate` has failed on it"
    )))
}

fn check_name(what: &str, name: &str) -> HookResult {
    if (1..=Records::NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(HookError::fail(format!("{what} has 1 to {} bytes and no control characters", Records::NAME_BYTES)))
}

/// For a check that the store would make too, so that the mistake is reported at the script's own line.
fn as_mistake(refusal: Refusal) -> HookError {
    HookError::fail(refusal.message)
}

fn check_position(position: Position) -> HookResult {
    if position.is_in_range() {
        Ok(())
    } else {
        Err(HookError::fail("that position is beyond the edge of space"))
    }
}

impl<'t, 'w> HookScene<'t, 'w> {
    pub(super) fn new(tx: &'t mut Transaction<'w>, cause: Cause, start: Savepoint) -> Self {
        Self { tx, cause, start, bytes: 0, journeys: Vec::new(), item_use: None, host: None }
    }

    pub(super) fn take_journeys(&mut self) -> Vec<ZoneId> {
        std::mem::take(&mut self.journeys)
    }

    /// What must hold once the hook has returned.
    pub(super) fn check_end(self) -> HookResult {
        let tx = self.tx;
        if !self.cause.parcel.is_empty() {
            return Err(HookError::fail("the shipment's items must be unloaded into something"));
        }
        // A window that tells of a note which has been picked up must outlast the note.
        if let Some(host) = self.host.filter(|&host| tx.view(host).is_none()) {
            tx.unhost_windows(host);
        }
        tx.check_bags().map_err(HookError::Refused)?;
        let effects = tx.effects_since(self.start);
        if effects > 0 && tx.effects_waiting() + effects > MAX_WAITING_EFFECTS {
            return Err(HookError::fail(format!(
                "{MAX_WAITING_EFFECTS} effects are waiting: look for a death that causes more deaths"
            )));
        }
        if tx.is_store_backed_up() && (tx.has_written_since(self.start) || tx.has_read_uncommitted()) {
            return Err(HookError::Refused(storage_away()));
        }
        Ok(())
    }

    /// The transaction, for one more change.
    fn change(&mut self) -> HookResult<&mut Transaction<'w>> {
        if self.tx.changes_since(self.start) < MAX_CHANGES {
            return Ok(self.tx);
        }
        Err(HookError::fail(format!(
            "one hook makes at most {MAX_CHANGES} changes: spread the work with a timer"
        )))
    }

    /// For a change that would leave things as they are.
    fn no_change(&mut self) -> HookResult {
        self.tx.skip_write();
        Ok(())
    }

    fn operate(&mut self, operation: Operation) -> HookResult {
        self.change()?.operate(operation);
        Ok(())
    }

    /// Counts data towards the limits.
    fn count_bytes(&mut self, bytes: usize) -> HookResult {
        if bytes > MAX_DATA_BYTES {
            return Err(HookError::fail(format!(
                "that is {bytes} bytes of data, and the most is {MAX_DATA_BYTES}"
            )));
        }
        self.add_bytes(bytes)
    }

    /// The same for what has a limit of its own.
    fn add_bytes(&mut self, bytes: usize) -> HookResult {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            return Err(HookError::fail(format!("one hook writes at most {MAX_BYTES} bytes")));
        }
        Ok(())
    }

    fn versioned(&mut self, data: Value) -> HookResult<Saved> {
        self.count_bytes(data.to_string().len())?;
        Ok(Saved { version: self.version(), data: GameState(data) })
    }

    fn version(&self) -> u32 {
        self.tx.manifest().version
    }

    fn petition(&mut self, key: &str, petition: Petition, note: Value) -> HookResult {
        check_name("a key", key)?;
        let note = self.versioned(note)?;
        self.operate(Operation::Petition { key: key.into(), petition, note })
    }

    /// Why an entity cannot be changed.
    fn absent(&self, id: EntityId) -> HookError {
        if self.tx.view(id).is_some() {
            HookError::Refused(Refusal::new(
                Code::NotHeld,
                "that is across the border, or just leaving: try again",
            ))
        } else {
            HookError::fail(format!("entity {} is not in this zone", id.0))
        }
    }
}
