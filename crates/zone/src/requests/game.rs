//! The requests that a game's rules answer.

use std::time::Duration;

use hexshard_protocol::api::Action;
use hexshard_protocol::{Code, EntityId, Refusal};
use hexshard_world::{Position, Solids, is_clear_line};
use serde_json::Value;

use crate::entities::Owner;
use crate::game::Cause;
use crate::io::border::Ask;
use crate::placement::Footprint;
use crate::rules::{Hooked, Rules, Scene};
use crate::state::changes::Changes;
use crate::state::commits::Purpose;
use crate::zone::Zone;

const REACH_MM: i64 = 6000;
const PER_SECOND: u32 = 20;
const MAX_NAME_BYTES: usize = 64;
/// So that a box which rests against a block is not taken to be inside it.
const SKIN_MM: i64 = 50;

/// Whether the eye has a clear line to the box's nearest point, its middle or its top.
fn can_see(eye: Position, footprint: Footprint, at: Position, solids: &mut impl Solids) -> bool {
    let [length, height, width] = footprint.size_mm.map(i64::from);
    let [ahead, above, right] = footprint.offset_of(at, eye);
    let within = |offset: i64, side: i64| offset.min(side / 2 - SKIN_MM).max(SKIN_MM - side / 2);
    let nearest =
        [within(ahead, length), height / 2 + within(above - height / 2, height), within(right, width)];
    let offsets = [nearest, [0, height / 2, 0], [0, height - SKIN_MM, 0]];
    offsets.into_iter().any(|offset| is_clear_line(eye, footprint.point(at, offset), solids))
}

impl Zone {
    pub(super) fn interact(&mut self, ask: Ask, id: EntityId) -> Result<(), Refusal> {
        let Some(state) = self.players.get(&ask.player_id).map(|player| &player.state) else { return Ok(()) };
        let entity =
            self.entities.get(&id).ok_or_else(|| Refusal::new(Code::NotFound, "that is no longer there"))?;
        let (eye, at) = (state.body.eye(), entity.pose.position());
        let distance_mm = eye.distance_mm(at) - self.girth_mm(entity);
        let kind = self.play.manifest.kind(entity.description().kind);
        let footprint = kind
            .map_or(Footprint::PLAYER, |kind| Footprint { size_mm: kind.size_mm, yaw: entity.pose.facing() });
        let (code, message) = if state.health == 0 {
            (Code::Dead, "wait until you have respawned")
        } else if distance_mm > REACH_MM {
            (Code::TooFar, "that is too far away: get within 6 m")
        } else if entity.owner != Owner::Here {
            (Code::TooFar, "that is in the next hex: cross the border first")
        } else if !can_see(eye, footprint, at, &mut self.blocks) {
            (Code::OutOfSight, "there are blocks in the way")
        } else {
            return self.ask_rules(ask, "interact", |rules, scene| {
                // The entity's coming may not have committed yet, even if the hook never looks at it.
                scene.look(id);
                rules.interact(scene, ask.player_id.into(), id)
            });
        };
        Err(Refusal::new(code, message))
    }

    pub(super) fn game_message(&mut self, ask: Ask, name: &str, json: &str) -> Result<(), Refusal> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Refusal::new(
                Code::BadRequest,
                format!("a message's name has at most {MAX_NAME_BYTES} bytes"),
            ));
        }
        let data = if json.is_empty() { Ok(Value::Null) } else { serde_json::from_str(json) };
        let data = data
            .map_err(|error| Refusal::new(Code::BadRequest, format!("the message is not JSON: {error}")))?;
        self.ask_rules(ask, "message", |rules, scene| rules.message(scene, ask.player_id.into(), name, data))
    }

    pub(super) fn get_out(&mut self, ask: Ask) -> Result<(), Refusal> {
        self.ask_rules(ask, "dismount", |_, scene| scene.dismount(ask.player_id.into()))
    }

    fn ask_rules(
        &mut self,
        ask: Ask,
        name: &'static str,
        hook: impl FnOnce(&mut dyn Rules, &mut dyn Scene) -> Hooked,
    ) -> Result<(), Refusal> {
        let now = self.now;
        let Some(player) = self.holder_of(ask.hold()) else { return Ok(()) };
        if !player.progress.unkeyed.contains(ask.id) {
            if !player.requests.game.take(now, PER_SECOND, Duration::from_secs(1), PER_SECOND) {
                return Err(Refusal::new(
                    Code::RateLimited,
                    format!("at most {PER_SECOND} of those a second"),
                ));
            }
            let ((), changes) = self.transact(Cause::request(name, ask.hold()), hook)?;
            if !changes.is_final() {
                self.commit_hook(ask, changes);
                return Ok(());
            }
            self.changes_applied(changes);
            self.remember_unkeyed(ask);
        }
        self.reply(ask, None);
        Ok(())
    }

    /// Answers a request once its hook's changes, and all that the hook read, are durable.
    pub(super) fn commit_hook(&mut self, ask: Ask, changes: Changes) {
        let purpose = if changes.needs_commit() {
            Purpose::Request { ask, via: None }
        } else {
            Purpose::ReadOnlyRequest(ask)
        };
        self.commit_request(ask, None, Action::default(), purpose, changes);
    }

    /// The store keeps no key for a request that has changed nothing, so a copy of it is known by this.
    pub(crate) fn remember_unkeyed(&mut self, ask: Ask) {
        if let Some(player) = self.holder_of(ask.hold()).filter(|it| it.progress.session == Some(ask.session))
        {
            player.progress.unkeyed.insert(ask.id);
        }
    }
}
