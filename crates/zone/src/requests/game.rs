//! The requests that a game's rules answer.

use std::time::Duration;

use hexshard_protocol::{Code, EntityId, Refusal};
use serde_json::Value;

use super::{Handled, Incoming, RequestHandler, arguments, commit_own};
use crate::origin::Origin;
use crate::placement::Footprint;
use crate::rules::{Entities, HookError, HookResult, Rules};
use crate::scripts::HookScene;

const REACH_MM: i64 = 6000;
const PER_SECOND: u32 = 20;
const MAX_NAME_BYTES: usize = 64;

impl RequestHandler<'_> {
    pub(super) fn interact(&mut self, incoming: &Incoming, id: EntityId) -> Result<Handled, Refusal> {
        let (player_id, manifest) = (incoming.id.player_id, self.cx.world.manifest().clone());
        let (entities, solids) = self.cx.world.entities_and_solids();
        let Some((player, shown)) = entities.player(player_id).zip(entities.appearance(id)) else {
            return Err(Refusal::new(Code::NotFound, "that is no longer there"));
        };
        let (eye, pose) = (player.eye(), shown.pose());
        let footprint = Footprint::of_kind(manifest.kind(shown.description().kind), pose.facing());
        let (code, message) = if player.health() == 0 {
            (Code::Dead, "wait until you have respawned")
        } else if eye.distance_mm(pose.position()) - shown.girth_mm(&manifest) > REACH_MM {
            (Code::TooFar, "that is too far away: get within 6 m")
        } else if entities.local(id).is_none() {
            (Code::TooFar, "that is in the next hex: cross the border first")
        } else if !footprint.is_seen(pose.position(), eye, solids) {
            (Code::OutOfSight, "there are blocks in the way")
        } else {
            return self.ask_rules(incoming, "interact", |rules, scene| {
                // The entity's coming may not have committed yet, even if the hook never looks at it.
                scene.look(id);
                scene.set_host(Some(id));
                rules.interact(scene, player_id.into(), id)
            });
        };
        Err(Refusal::new(code, message))
    }

    pub(super) fn game_message(
        &mut self,
        incoming: &Incoming,
        name: &str,
        json: &str,
    ) -> Result<Handled, Refusal> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Refusal::new(
                Code::BadRequest,
                format!("a message's name has at most {MAX_NAME_BYTES} bytes"),
            ));
        }
        let data = if json.is_empty() { Ok(Value::Null) } else { serde_json::from_str(json) };
        let data = data
            .map_err(|error| Refusal::new(Code::BadRequest, format!("the message is not JSON: {error}")))?;
        let player = incoming.id.player_id.into();
        let manifest = self.cx.world.manifest().clone();
        let command = manifest.commands.iter().find(|it| it.name == name && !it.arguments.is_empty());
        self.ask_rules(incoming, "message", |rules, scene| {
            let data = match command {
                Some(command) => {
                    arguments::check(command, data, player, scene).map_err(HookError::Refused)?
                }
                None => data,
            };
            rules.message(scene, player, name, data)
        })
    }

    /// A death is what every game has rules for, so by default a way out earns nothing that dying would not.
    pub(super) fn rescue(&mut self, incoming: &Incoming) -> Result<Handled, Refusal> {
        let player = incoming.id.player_id.into();
        self.ask_rules(incoming, "rescue", |rules, scene| {
            match scene.look(player) {
                Some(view) if view.is_in_combat => {
                    return Err(HookError::refuse("not in the middle of a fight"));
                }
                Some(view) if view.health > 0 => {}
                _ => {
                    return Err(HookError::Refused(Refusal::new(
                        Code::Dead,
                        "wait until you have respawned",
                    )));
                }
            }
            match rules.rescue(scene, player)? {
                Some(place) => scene.teleport(player, place),
                None => scene.hurt(player, u16::MAX.into(), None),
            }
        })
    }

    pub(super) fn dismount(&mut self, incoming: &Incoming) -> Result<Handled, Refusal> {
        self.ask_rules(incoming, "dismount", |_, scene| scene.dismount(incoming.id.player_id.into()))
    }

    pub(super) fn ask_rules(
        &mut self,
        &Incoming { id, is_rerun, .. }: &Incoming,
        name: &'static str,
        hook: impl FnOnce(&mut dyn Rules, &mut HookScene<'_, '_>) -> HookResult,
    ) -> Result<Handled, Refusal> {
        if self.sessions.progress(id.player_id).unkeyed.contains(id.number) {
            return Ok(Handled::Done);
        }
        let allowance = &mut self.requests.of(id.hold()).game_rate;
        if !is_rerun && !allowance.take(self.cx.now, PER_SECOND, Duration::from_secs(1), PER_SECOND) {
            return Err(Refusal::new(Code::RateLimited, format!("at most {PER_SECOND} of those a second")));
        }
        let mut tx = self.cx.world.begin();
        self.cx.scripts.run_for_request(&mut tx, name, id.hold(), hook)?;
        if !tx.is_final() {
            return Ok(commit_own(tx, self.links, id));
        }
        tx.commit_if_needed(Origin::Unawaited);
        Ok(Handled::Done)
    }
}
