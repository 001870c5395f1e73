//! A player that the server holds.

use std::collections::BTreeMap;
use std::time::Instant;

use hexshard_protocol::api::{Hold, Operation, PlayerTerms};
use hexshard_protocol::checks::Allowance;
use hexshard_protocol::{Code, Inventory, PlayerId, PlayerState, Refusal, Rights};
use hexshard_world::{BlockPos, Direction};

use super::zone_space::ZoneSpace;

pub(super) enum PlayerStatus {
    Playing,
    /// Waits for its turn to be released, and will then be told this.
    Leaving(Refusal),
    Releasing(Refusal),
}

/// An edge that the player has tried, and may not cross for now.
pub(super) struct Wall {
    pub(super) edge: Direction,
    pub(super) code: Code,
    pub(super) place: u32,
    pub(super) ask_at: Instant,
}

/// What starts afresh with each stay on a server.
#[derive(Default)]
pub(super) struct Stay {
    pub(super) terms: Option<PlayerTerms>,
    /// The state of the latest save that was sent.
    pub(super) saved: Option<PlayerState>,
    /// The player's actions that have no outcome yet.
    pub(super) pending: usize,
    /// A handoff is under way, so the store may no longer have them here.
    pub(super) is_crossing: bool,
    pub(super) wall: Option<Wall>,
    pub(super) respawn_at: Option<Instant>,
    pub(super) edits: Allowance,
    pub(super) lines: Allowance,
    pub(super) swings: Allowance,
}

pub(in crate::server) struct Player {
    pub(in crate::server) hold: Hold,
    pub(in crate::server) name: String,
    pub(in crate::server) rights: Rights,
    pub(in crate::server) state: PlayerState,
    pub(in crate::server) inventory: Inventory,
    pub(in crate::server) has_spawned: bool,
    pub(in crate::server) direction: Option<u8>,
    pub(in crate::server) blocked: Vec<PlayerId>,
    pub(super) muted: bool,
    pub(super) status: PlayerStatus,
    pub(super) stay: Stay,
}

impl Player {
    pub(super) fn is_playing(&self) -> bool {
        matches!(self.status, PlayerStatus::Playing)
    }

    /// Whether a change to their state is sure to be saved.
    pub(super) fn is_settled(&self) -> bool {
        self.is_playing() && !self.stay.is_crossing
    }

    pub(in crate::server) fn is_muted(&self) -> bool {
        self.muted || self.stay.terms.as_ref().is_some_and(|terms| terms.muted)
    }

    pub(in crate::server) fn may_build(&self, place: &ZoneSpace, cell: BlockPos) -> bool {
        let sub_zone = place.sub_zones.iter().find(|outline| outline.cells().contains(cell));
        let allowed = self.stay.terms.as_ref().map_or(&[][..], |terms| &terms.sub_zones);
        sub_zone.map_or(self.rights.can_build, |sub_zone| allowed.contains(&sub_zone.id))
    }

    pub(super) fn check_alive(&self) -> Result<(), Refusal> {
        if self.state.health == 0 {
            Err(Refusal::new(Code::Dead, "wait until you have respawned"))
        } else {
            Ok(())
        }
    }

    pub(super) fn has_changed(&self) -> bool {
        self.stay.saved.as_ref() != Some(&self.state)
    }

    pub(super) fn save(&mut self) -> Operation {
        self.stay.saved = Some(self.state.clone());
        Operation::SavePlayer { player: self.hold, state: self.state.clone() }
    }

    /// An earlier reason stands, unless it was only that they had disconnected.
    pub(super) fn dismiss(&mut self, why: Refusal) {
        match &mut self.status {
            PlayerStatus::Playing => self.status = PlayerStatus::Leaving(why),
            PlayerStatus::Leaving(reason) if reason.code == Code::Left => *reason = why,
            _ => {}
        }
    }
}

#[derive(Default)]
pub(in crate::server) struct Players(pub(super) BTreeMap<PlayerId, Player>);

impl Players {
    pub(in crate::server) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn holder_of(&mut self, hold: Hold) -> Option<&mut Player> {
        self.0.get_mut(&hold.player_id).filter(|player| player.hold == hold)
    }

    pub(in crate::server) fn playing(&mut self, id: PlayerId) -> Result<&mut Player, Refusal> {
        let player = self.0.get_mut(&id).filter(|player| player.is_playing());
        player.ok_or_else(|| Refusal::new(Code::NotHeld, format!("player {} is not on this server", id.0)))
    }

    pub(in crate::server) fn settled(&mut self, id: PlayerId) -> Result<&mut Player, Refusal> {
        let busy =
            || Refusal::new(Code::ServerBusy, "the player is crossing a border: try again after a poll");
        Some(self.playing(id)?).filter(|player| player.is_settled()).ok_or_else(busy)
    }

    pub(super) fn holds_where(&self, is_chosen: impl Fn(&Player) -> bool) -> Vec<Hold> {
        self.0.values().filter(|player| is_chosen(player)).map(|player| player.hold).collect()
    }
}
