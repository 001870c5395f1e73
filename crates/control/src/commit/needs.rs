//! What must be read before a commit's actions can run.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Account, Action, Mail, Operation, Petition, Recipient};
use hexshard_protocol::{ItemId, MailId, PlayerId, ServerId, ZoneId};
use hexshard_world::{Block, BlockPos, Hex};

use super::game_records::is_name;
use crate::store::durable::Party;

/// What a commit's actions name.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) cells: Vec<BlockPos>,
    pub(super) builders: BTreeSet<PlayerId>,
    pub(super) zones: BTreeSet<ZoneId>,
    pub(super) names: BTreeSet<String>,
    pub(super) servers: BTreeSet<ServerId>,
    pub(super) players: BTreeSet<PlayerId>,
    pub(super) avatars: BTreeSet<PlayerId>,
    pub(super) bags: BTreeSet<PlayerId>,
    pub(super) accounts: BTreeSet<Account>,
    pub(super) issued: BTreeSet<ItemId>,
    pub(super) mail: Vec<MailId>,
    pub(super) mailboxes: BTreeSet<Party>,
    pub(super) keys: Vec<(Party, String)>,
    pub(super) petition_keys: Vec<(Party, String)>,
    pub(super) numbers: u64,
    /// Those that not every game has.
    pub(super) has_own_blocks: bool,
    pub(super) moves_items: bool,
    /// Whether the bytes in the mailboxes matter.
    pub(super) posts_messages: bool,
}

pub(super) fn scoped_key(action: &Action, zone: ZoneId) -> Option<(Party, String)> {
    let scope = action.actor.map_or(Party::Zone(zone), |actor| Party::Player(actor.player_id));
    Some((scope, action.key.clone()?))
}

/// Scoped to the player whose credits it concerns, or else to the world, for which its middle hex stands.
/// The tab keeps it apart from the keys of actions.
pub(super) fn petition_key(
    zone: ZoneId,
    actor: Option<PlayerId>,
    key: &str,
    petition: &Petition,
) -> (Party, String) {
    let player = match petition {
        Petition::Charge { .. } => actor,
        Petition::Pay { player_id, .. } => Some(*player_id),
        Petition::Set { .. } | Petition::Add { .. } => None,
    };
    let world = zone.world().map_or(zone, |world| ZoneId::Hex(world, Hex::default()));
    (player.map_or(Party::Zone(world), Party::Player), format!("petition\t{key}"))
}

/// Mail that carries nothing but what its sender chose to say.
pub(super) fn is_message(mail: &Mail) -> bool {
    matches!(mail, Mail::Game(_) | Mail::Whisper { .. })
}

fn moves_items(operation: &Operation, zone: ZoneId) -> bool {
    match operation {
        Operation::SetCell { .. } | Operation::SetCellForZone { .. } => zone.world().is_some(),
        Operation::Post { mail, .. } => {
            matches!(mail, Mail::Grant { .. } | Mail::Shipment { .. } | Mail::Thing(_))
        }
        Operation::ChangeItems { .. }
        | Operation::Take { .. }
        | Operation::Issue { .. }
        | Operation::PutThing { .. }
        | Operation::RemoveThing { .. } => true,
        _ => false,
    }
}

impl Needs {
    pub(super) fn add_action(&mut self, action: &Action, zone: ZoneId) {
        let actor = action.actor.map(|actor| actor.player_id);
        self.players.extend(actor);
        self.servers.extend(action.partner.map(|partner| partner.server_id));
        if let Some(key) = scoped_key(action, zone) {
            self.keys.push(key);
            self.bags.extend(actor);
        }
        action.operations.iter().for_each(|operation| self.add_operation(operation, actor, zone));
    }

    fn add_operation(&mut self, operation: &Operation, actor: Option<PlayerId>, zone: ZoneId) {
        self.moves_items |= moves_items(operation, zone);
        match operation {
            Operation::SetCell { cell, block, .. } | Operation::SetCellForZone { cell, block, .. } => {
                self.has_own_blocks |= *block != Block::AIR && block.colour().is_none();
                self.cells.push(*cell);
                self.builders.extend(actor);
            }
            Operation::Charge { .. } => {
                self.accounts.extend(actor.map(Account::Player).into_iter().chain([Account::Platform]));
            }
            Operation::ChangeItems { player, .. } => {
                self.players.insert(player.player_id);
                self.bags.insert(player.player_id);
            }
            Operation::SavePlayer { player, state } => {
                self.players.insert(player.player_id);
                self.zones.insert(state.zone_id);
                self.zones.extend(state.home.map(|home| home.zone_id));
            }
            Operation::SaveAvatar { player, .. } => {
                self.players.insert(player.player_id);
                self.avatars.insert(player.player_id);
            }
            Operation::ReleasePlayer { player } => drop(self.players.insert(player.player_id)),
            Operation::HandOff { player, to } => {
                self.add_mailbox(player.player_id);
                self.servers.insert(*to);
                self.numbers += 1;
            }
            Operation::Post { to, mail } => {
                self.posts_messages |= is_message(mail);
                match to {
                    Recipient::Player(player) => self.add_mailbox(*player),
                    Recipient::PlayerNamed(name) => drop(self.names.insert(name.clone())),
                    Recipient::Zone(zone) => {
                        self.zones.insert(*zone);
                        self.mailboxes.insert(Party::Zone(*zone));
                    }
                }
                if let Mail::Teleport { zone_id, .. } | Mail::Travel { zone_id, .. } = mail {
                    self.zones.insert(*zone_id);
                }
                self.numbers += 1;
            }
            Operation::Take { mail_id } => {
                self.mail.push(*mail_id);
                self.bags.extend(actor);
            }
            Operation::SetAside { mail_id, .. } => self.mail.push(*mail_id),
            Operation::Petition { key, petition, .. } => {
                let scoped = petition_key(zone, actor, key, petition);
                if let Party::Player(player) = scoped.0 {
                    self.add_mailbox(player);
                    self.accounts.extend([Account::Player(player), Account::Game]);
                }
                self.petition_keys.extend(is_name(key).then_some(scoped));
                self.mailboxes.insert(Party::Zone(zone));
                self.numbers += 1;
            }
            Operation::Issue { item, .. } => drop(self.issued.insert(*item)),
            // The shelves see to their own needs.
            Operation::Announce { .. }
            | Operation::PutValue { .. }
            | Operation::PutTimer { .. }
            | Operation::PutThing { .. }
            | Operation::RemoveThing { .. }
            | Operation::Mark { .. } => {}
        }
    }

    pub(super) fn add_mailbox(&mut self, player: PlayerId) {
        self.players.insert(player);
        self.mailboxes.insert(Party::Player(player));
    }
}
