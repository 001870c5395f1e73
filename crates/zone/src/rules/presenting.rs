//! What a hook can show players, and let them hear.

use hexshard_protocol::EntityId;
use hexshard_protocol::widget::Root;
use hexshard_world::Position;

use super::scene::{HookResult, Sealed};

/// Models, sounds and particles go by their keys in the manifest's presentation. A `viewer` is a player, or with `None`
/// all who are in the zone or come into it.
pub trait Presenting: Sealed {
    /// Once committed: shows a window, a HUD part or a label, in place of what had that id.
    fn show(&mut self, viewer: Option<EntityId>, id: &str, root: Root) -> HookResult;
    /// Once committed.
    fn hide(&mut self, viewer: Option<EntityId>, id: &str) -> HookResult;
    fn is_shown(&mut self, player: EntityId, id: &str) -> HookResult<bool>;
    /// Once committed: a sound for one player or for all, which with a position comes from there, across borders too.
    fn sound(&mut self, listener: Option<EntityId>, sound: &str, at: Option<Position>) -> HookResult;
    /// Once committed.
    fn particles(&mut self, particles: &str, at: Position) -> HookResult;
    /// The one that it is drawn with, unless that is the stock figure, a box or its kind's `.vox` file.
    fn model(&mut self, id: EntityId) -> HookResult<Option<String>>;
    /// Once committed: plays a clip of its model once, by its name or its role.
    fn animate(&mut self, id: EntityId, clip: &str) -> HookResult;
    /// This and the rest are saved with the entity. `None` gives back the usual.
    fn set_model(&mut self, id: EntityId, model: Option<&str>) -> HookResult;
    /// A clip that it plays over and over, in place of idling.
    fn set_animation(&mut self, id: EntityId, clip: Option<&str>) -> HookResult;
    /// Text that is drawn over it.
    fn set_label(&mut self, id: EntityId, text: Option<&str>) -> HookResult;
    /// What a player hears in place of the game's music. The empty key is silence.
    fn set_music(&mut self, player: EntityId, sound: Option<&str>) -> HookResult;
}
