//! Changes to what a zone does not own: credits, and its world's values and scores. Each ends in a ruling, sent as mail.

use hexshard_protocol::api::{Account, Amount, Credits, Hold, Petition, Ruling, Saved, TransactionKind};
use hexshard_protocol::{Code, GameState, MailId, PlayerId, Refusal, ZoneId};
use hexshard_world::Hex;

use crate::checks::{EXACT, Validator, check_name};
use crate::ledger::{LedgerBatch, Payment, PaymentPurpose};
use crate::mail::{MAILBOX_RULINGS, Mailboxes, Party};
use crate::records::GameRecords;
use crate::refusals::{Checked, refuse, require};
use crate::roster::Roster;
use crate::scores::Scores;
use crate::staged::Staged;

/// Begins the stored key of a score, so that a world can forget those with its scores.
pub const SCORE_KEY_PREFIX: &str = "score\t";

/// Scoped to the player whose credits it concerns or who asks for their own rank, or else to the world, for which
/// its middle hex stands. The tab keeps it apart from the keys of actions.
pub(crate) fn petition_key(
    zone: ZoneId,
    actor: Option<PlayerId>,
    key: &str,
    petition: &Petition,
) -> (Party, String) {
    let player = match petition {
        Petition::Charge { .. } => actor,
        Petition::Pay { player_id, .. } => Some(*player_id),
        Petition::Top { player_id, .. } => actor.filter(|_| *player_id == actor),
        Petition::Set { .. } | Petition::Add { .. } | Petition::Score { .. } => None,
    };
    let world = zone.world().map_or(zone, |world| ZoneId::Hex(world, Hex::default()));
    let prefix = if matches!(petition, Petition::Score { .. }) { SCORE_KEY_PREFIX } else { "petition\t" };
    (player.map_or(Party::Zone(world), Party::Player), format!("{prefix}{key}"))
}

/// Who asks, with all that a petition may read or change.
pub(crate) struct Petitioner<'a> {
    pub(crate) zone: ZoneId,
    pub(crate) actor: Option<Hold>,
    pub(crate) game_overdraft: u64,
    pub(crate) validator: &'a Validator,
    pub(crate) roster: &'a Roster,
    pub(crate) mailboxes: &'a Mailboxes,
    pub(crate) granted_keys: &'a mut Staged<(Party, String), ()>,
    pub(crate) ledger: &'a mut LedgerBatch,
    pub(crate) records: &'a mut GameRecords,
    pub(crate) scores: &'a mut Scores,
    /// The letter that will carry the ruling.
    pub(crate) letter: MailId,
}

impl Petitioner<'_> {
    /// Gives the ruling and whom it is for. Refused only if the petition is malformed.
    pub(crate) fn rule(mut self, key: String, petition: &Petition, note: Saved) -> Checked<(Party, Ruling)> {
        check_name("a petition's key", &key)?;
        self.validator.check_size("a petition's note", &note)?;
        let actor = self.actor.map(|it| it.player_id);
        let scoped = petition_key(self.zone, actor, &key, petition);
        let mut to = Party::Zone(self.zone);
        let mut result = Ok(());
        if let Party::Player(id) = scoped.0 {
            result =
                self.roster.player(id).and_then(|_| self.mailboxes.check_room(scoped.0, MAILBOX_RULINGS));
            if result.is_ok() {
                to = scoped.0;
            }
        }
        let uses_key = !matches!(petition, Petition::Top { .. });
        let result = result.and_then(|()| match self.granted_keys.get(&scoped) {
            Some(()) if uses_key => refuse(Code::KeyReused, "a petition with that key has been granted"),
            _ => self.grant(&key, petition),
        });
        if result.is_ok() && uses_key {
            self.granted_keys.set(scoped, ());
        }
        let value = match petition {
            Petition::Set { name, .. } | Petition::Add { name, .. } => self.records.world_value(name).ok(),
            Petition::Score { board, player_id, .. } => {
                self.scores.ask_rank(self.letter, board, *player_id);
                None
            }
            Petition::Charge { .. } | Petition::Pay { .. } | Petition::Top { .. } => None,
        };
        Ok((to, Ruling { key, refusal: result.err(), value, note, rows: None, own: None }))
    }

    /// Changes nothing if it is refused.
    fn grant(&mut self, key: &str, petition: &Petition) -> Checked {
        match *petition {
            Petition::Charge { amount } => {
                let payer = Account::Player(self.roster.payer(self.actor)?);
                self.transfer(TransactionKind::GameCharge, key, payer, Account::Game, amount)
            }
            Petition::Pay { player_id, amount } => {
                let balance = i128::from(self.ledger.signed_balance(Account::Game));
                let left = (balance + i128::from(self.game_overdraft)).max(0);
                if i128::from(amount.0) > left {
                    let message = format!("that takes {amount} credits, and the game may pay {left} more");
                    return refuse(Code::InsufficientCredits, message);
                }
                self.transfer(
                    TransactionKind::GamePayment,
                    key,
                    Account::Game,
                    Account::Player(player_id),
                    amount,
                )
            }
            Petition::Set { ref name, ref saved, if_revision } => {
                let revision = self.records.world_value(name)?.revision;
                if let Some(expected) = if_revision.filter(|&expected| expected != revision) {
                    return refuse(
                        Code::Changed,
                        format!("{name} is at revision {revision}, not {expected}"),
                    );
                }
                self.validator.check_size("a value", saved)?;
                self.records.set_world_value(name, saved.clone())
            }
            Petition::Add { ref name, amount, version } => {
                let data = self.records.world_value(name)?.saved.data.0;
                // A script's numbers are all floating point, so 3 may have been stored as 3.0.
                let before =
                    if data.is_null() { Some(0.0) } else { data.as_f64().filter(|it| it.fract() == 0.0) };
                let before = before
                    .ok_or_else(|| Refusal::new(Code::BadRequest, format!("{name} is not a whole number")))?;
                let sum = (before as i64).saturating_add(amount);
                require(sum.unsigned_abs() < EXACT, format_args!("{name} would pass 2^53"))?;
                self.records.set_world_value(name, Saved { version, data: GameState(sum.into()) })
            }
            Petition::Score { ref board, player_id, amount, mode } => {
                self.roster.player(player_id)?;
                self.scores.score(board, player_id, amount, mode)
            }
            Petition::Top { ref board, ref world, page, count, player_id } => {
                self.scores.ask_page(self.letter, world.as_deref(), board, page, count, player_id)
            }
        }
    }

    fn transfer(
        &mut self,
        kind: TransactionKind,
        key: &str,
        from: Account,
        to: Account,
        amount: Credits,
    ) -> Checked {
        // A game may set a price to nothing.
        if amount > Credits(0) {
            Amount::from(amount.0).checked()?;
        }
        let purpose = PaymentPurpose { subject: Some(key.replace(char::is_control, " ")), ..kind.into() };
        self.ledger.post(Payment::new(purpose, from, to, amount))
    }
}
