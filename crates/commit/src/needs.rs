//! What must be read before a commit's actions can run.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Account, Action, Channel, Hold, Mail, Operation, Petition, Recipient};
use hexshard_protocol::{Code, ItemId, MailId, PlayerId, ServerId, ZoneId};
use hexshard_world::{Block, BlockPos};

use crate::chat::ChatNeeds;
use crate::checks::is_name;
use crate::mail::{MailRow, Party, is_message};
use crate::petitions::petition_key;
use crate::records::{RecordNeeds, RecordSort};
use crate::refusals::{Checked, refuse};

/// Each of these costs a statement of its own.
const MAX_LOOKUPS: usize = 4096;

/// What a commit's actions name.
#[derive(Default)]
pub struct Needs {
    pub cells: Vec<BlockPos>,
    /// The actors who set cells.
    pub builders: BTreeSet<PlayerId>,
    pub zones: BTreeSet<ZoneId>,
    /// The store resolves these first, and calls [`Self::add_mailbox`] for each player that it finds.
    pub names: BTreeSet<String>,
    pub servers: BTreeSet<ServerId>,
    pub players: BTreeSet<PlayerId>,
    pub states: BTreeSet<PlayerId>,
    pub bags: BTreeSet<PlayerId>,
    pub accounts: BTreeSet<Account>,
    pub issued: BTreeSet<ItemId>,
    /// The store reads these before the records, and calls [`RecordNeeds::add_letters`] and [`GrantNeeds::of`].
    pub mail: Vec<MailId>,
    pub mailboxes: BTreeSet<Party>,
    pub keys: Vec<(Party, String)>,
    pub petition_keys: Vec<(Party, String)>,
    pub records: RecordNeeds,
    pub chat: ChatNeeds,
    /// By board and player.
    pub scores: BTreeSet<(String, PlayerId)>,
    /// How many new epochs and mail ids to set aside.
    pub numbers: u64,
    /// How many ids of unique items to set aside, from the numbers that loads are given.
    pub unique_ids: u64,
    /// Whether an operation adds to a bag, so that the game's limits matter.
    pub fills_bags: bool,
    /// Whether it sets blocks that not every game has.
    pub has_game_blocks: bool,
    pub moves_items: bool,
    /// Whether the bytes in the mailboxes matter.
    pub posts_messages: bool,
}

/// What a commit needs besides, if any of the letters that it names is a grant.
pub struct GrantNeeds {
    /// To add to [`Needs::numbers`], for the rest of a grant that is taken in part.
    pub numbers: u64,
    pub fills_bags: bool,
}

impl GrantNeeds {
    /// `named` is [`Needs::mail`], and `letters` what the store has of those.
    pub fn of(named: &[MailId], letters: &[MailRow]) -> Self {
        let has_grants = letters.iter().any(|letter| matches!(letter.mail, Mail::Grant { .. }));
        Self { numbers: if has_grants { named.len() as u64 } else { 0 }, fills_bags: has_grants }
    }
}

pub(crate) fn action_key(action: &Action, zone: ZoneId) -> Option<(Party, String)> {
    let scope = action.actor.map_or(Party::Zone(zone), |actor| Party::Player(actor.player_id));
    Some((scope, action.key.clone()?))
}

fn moves_items(operation: &Operation, zone: ZoneId) -> bool {
    match operation {
        Operation::SetCell { .. } | Operation::SetCellForZone { .. } => zone.world().is_some(),
        Operation::Post { mail, .. } => {
            matches!(mail, Mail::Grant { .. } | Mail::Shipment { .. } | Mail::Thing(_))
        }
        Operation::Take { .. }
        | Operation::Issue { .. }
        | Operation::PutThing { .. }
        | Operation::RemoveThing { .. } => true,
        _ => operation.bags().next().is_some(),
    }
}

impl Needs {
    pub fn of(actions: &[Action], zone: ZoneId) -> Checked<Self> {
        let mut needs = Self::default();
        for action in actions {
            let actor = action.actor.map(|actor| actor.player_id);
            needs.players.extend(actor);
            needs.servers.extend(action.partner.map(|partner| partner.server_id));
            if let Some(key) = action_key(action, zone) {
                needs.keys.push(key);
                needs.bags.extend(actor);
            }
            needs.cells.extend(action.cells());
            for operation in &action.operations {
                needs.add_operation(operation, actor, zone);
            }
        }
        if needs.names.len() + needs.servers.len() + needs.zones.len() > MAX_LOOKUPS {
            let message =
                format!("a commit may name at most {MAX_LOOKUPS} servers, zones and players by name");
            return refuse(Code::TooLarge, message);
        }
        needs.zones.remove(&zone);
        Ok(needs)
    }

    fn add_operation(&mut self, operation: &Operation, actor: Option<PlayerId>, zone: ZoneId) {
        self.moves_items |= moves_items(operation, zone);
        for Hold { player_id, .. } in operation.bags() {
            self.players.insert(player_id);
            self.bags.insert(player_id);
        }
        match operation {
            Operation::SetCell { block, .. } | Operation::SetCellForZone { block, .. } => {
                self.has_game_blocks |= *block != Block::AIR && block.colour().is_none();
                self.builders.extend(actor);
            }
            Operation::Charge { .. } => {
                self.accounts.extend(actor.map(Account::Player).into_iter().chain([Account::Platform]));
            }
            Operation::ChangeItems { change, .. } => self.fills_bags |= *change > 0,
            Operation::MakeUnique { .. } => (self.fills_bags, self.unique_ids) = (true, self.unique_ids + 1),
            Operation::PutUnique { .. } | Operation::MoveUnique { .. } => self.fills_bags = true,
            Operation::SavePlayer { player, state } => {
                self.players.insert(player.player_id);
                self.zones.insert(state.zone_id);
                self.zones.extend(state.home.map(|home| home.zone_id));
            }
            Operation::SaveAvatar { player, .. } => {
                self.players.insert(player.player_id);
                self.states.insert(player.player_id);
            }
            Operation::ReleasePlayer { player } => {
                self.players.insert(player.player_id);
            }
            Operation::HandOff { player, to } => {
                self.add_mailbox(player.player_id);
                self.servers.insert(*to);
                self.numbers += 1;
            }
            Operation::OpenPortal { player, .. } => self.add_mailbox(player.player_id),
            Operation::FailPortal { player, .. } => {
                self.add_mailbox(player.player_id);
                self.numbers += 1;
            }
            Operation::Post { to, mail } => self.add_post(to, mail),
            Operation::Take { mail_id } => {
                self.mail.push(*mail_id);
                self.bags.extend(actor);
            }
            Operation::SetAside { mail_id, .. } => self.mail.push(*mail_id),
            Operation::Petition { key, petition, .. } => {
                let scoped = petition_key(zone, actor, key, petition);
                if let Party::Player(player) = scoped.0 {
                    self.add_mailbox(player);
                    if !matches!(petition, Petition::Top { .. }) {
                        self.accounts.extend([Account::Player(player), Account::Game]);
                    }
                }
                if let Petition::Set { name, .. } | Petition::Add { name, .. } = petition {
                    self.records.add_name(RecordSort::WorldValue, name);
                }
                if let Petition::Score { board, player_id, .. } = petition {
                    self.players.insert(*player_id);
                    self.scores.extend(is_name(board).then(|| (board.clone(), *player_id)));
                }
                self.petition_keys.extend(is_name(key).then_some(scoped));
                self.mailboxes.insert(Party::Zone(zone));
                self.numbers += 1;
            }
            Operation::Issue { item, .. } => {
                self.issued.insert(*item);
            }
            Operation::PutValue { name, .. } => self.records.add_name(RecordSort::Value, name),
            Operation::PutTimer { name, .. } => self.records.add_name(RecordSort::Timer, name),
            Operation::PutThing { thing } => self.records.add_thing(thing.id),
            Operation::RemoveThing { id } => self.records.add_thing(*id),
            Operation::Speak { channel, from, .. } => {
                self.players.extend(*from);
                if let Channel::Group(group) = channel {
                    self.chat.groups.insert(*group);
                }
            }
            Operation::PaySeller { seller, .. } => {
                self.accounts.extend(actor.into_iter().chain([*seller]).map(Account::Player));
                self.add_mailbox(*seller);
                self.numbers += 1;
            }
            Operation::Announce { .. }
            | Operation::Publish { .. }
            | Operation::Mark { .. }
            | Operation::ResetWorld { .. }
            | Operation::TakeUnique { .. }
            | Operation::SetUniqueData { .. } => {}
        }
    }

    fn add_post(&mut self, to: &Recipient, mail: &Mail) {
        self.posts_messages |= is_message(mail);
        self.numbers += 1;
        match to {
            Recipient::Player(player) => self.add_mailbox(*player),
            Recipient::PlayerNamed(name) => {
                self.names.insert(name.clone());
            }
            Recipient::Zone(zone) => {
                self.zones.insert(*zone);
                self.mailboxes.insert(Party::Zone(*zone));
            }
        }
        match mail {
            Mail::Teleport { zone_id, .. } | Mail::Travel { zone_id, .. } => {
                self.zones.insert(*zone_id);
            }
            Mail::Thing(thing) => self.records.add_thing(thing.id),
            Mail::Whisper { from, .. } => {
                self.chat.whisperers.insert(*from);
            }
            _ => {}
        }
    }

    pub fn add_mailbox(&mut self, player: PlayerId) {
        self.players.insert(player);
        self.mailboxes.insert(Party::Player(player));
    }
}
