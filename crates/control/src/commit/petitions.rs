//! Changes to what a zone does not own: credits, and its world's values. Each ends in a ruling, sent as mail.

use hexshard_protocol::api::{
    Account, Amount, Credits, Hold, Mail, Petition, Ruling, Saved, TransactionKind,
};
use hexshard_protocol::{Code, GameState, PlayerId, Refusal};

use super::draft::Draft;
use super::game_records::{EXACT, check_name};
use super::needs::petition_key;
use crate::ledger::Payment;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::store::durable::Party;
use crate::store::durable::ledger::PaymentPurpose;

/// Rulings go into a mailbox that is too full for other mail, until it holds this many.
const MAILBOX_RULINGS: u64 = 10_000;

/// Refused only if the petition is malformed, or if no mailbox has room to say what came of it.
pub(super) fn rule(
    draft: &mut Draft,
    actor: Option<Hold>,
    key: String,
    petition: Petition,
    note: Saved,
) -> ServiceResult<()> {
    check_name("a petition's key", &key)?;
    draft.check_size("a petition's note", &note)?;
    let scoped = petition_key(draft.zone, actor.map(|it| it.player_id), &key, &petition);
    let zone = Party::Zone(draft.zone);
    let (to, standing) = match scoped.0 {
        Party::Player(id) if draft.players.get(id).is_none() => (zone, Err(not_found("player", id))),
        Party::Player(_) => match draft.check_room(scoped.0, MAILBOX_RULINGS) {
            Ok(()) => (scoped.0, Ok(())),
            full => (zone, full),
        },
        Party::Zone(_) => (zone, Ok(())),
    };
    draft.check_room(to, MAILBOX_RULINGS)?;
    let outcome = standing.and_then(|()| {
        if draft.petition_keys.get(scoped.clone()).is_some() {
            return refuse(Code::KeyReused, "a petition with that key has been granted");
        }
        grant(draft, actor, &key, &petition)
    });
    if outcome.is_ok() {
        draft.petition_keys.set(scoped, ());
    }
    let value = match &petition {
        Petition::Set { name, .. } | Petition::Add { name, .. } => draft.game_records.world_value(name).ok(),
        Petition::Charge { .. } | Petition::Pay { .. } => None,
    };
    draft.deliver(to, Mail::Ruling(Box::new(Ruling { key, refusal: outcome.err(), value, note })));
    Ok(())
}

/// Changes nothing if it is refused.
fn grant(draft: &mut Draft, actor: Option<Hold>, key: &str, petition: &Petition) -> ServiceResult<()> {
    match *petition {
        Petition::Charge { amount } => {
            let payer = Account::Player(draft.payer(actor)?);
            transfer(draft, TransactionKind::GameCharge, key, (payer, Account::Game), amount)
        }
        Petition::Pay { player_id, amount } => pay(draft, key, player_id, amount),
        Petition::Set { ref name, ref saved, if_revision } => {
            let revision = draft.game_records.world_value(name)?.revision;
            if let Some(expected) = if_revision.filter(|&expected| expected != revision) {
                return refuse(Code::Changed, format!("{name} is at revision {revision}, not {expected}"));
            }
            draft.check_size("a value", saved)?;
            draft.game_records.set_world_value(name, saved)
        }
        Petition::Add { ref name, amount, version } => {
            let data = draft.game_records.world_value(name)?.saved.data.0;
            // A script's numbers are all floating point, so 3 may have been stored as 3.0.
            let before =
                if data.is_null() { Some(0.0) } else { data.as_f64().filter(|it| it.fract() == 0.0) };
            let before = before
                .ok_or_else(|| Refusal::new(Code::BadRequest, format!("{name} is not a whole number")))?;
            let sum = (before as i64).saturating_add(amount);
            require(sum.unsigned_abs() < EXACT, format_args!("{name} would pass 2^53"))?;
            draft.game_records.set_world_value(name, &Saved { version, data: GameState(sum.into()) })
        }
    }
}

fn pay(draft: &mut Draft, key: &str, player: PlayerId, amount: Credits) -> ServiceResult<()> {
    let left = i128::from(draft.ledger.standing(Account::Game)) + i128::from(draft.game_overdraft);
    if i128::from(amount.0) > left.max(0) {
        let message = format!("that takes {amount} credits, and the game may pay {} more", left.max(0));
        return refuse(Code::InsufficientCredits, message);
    }
    transfer(draft, TransactionKind::GamePayment, key, (Account::Game, Account::Player(player)), amount)
}

fn transfer(
    draft: &mut Draft,
    kind: TransactionKind,
    key: &str,
    (from, to): (Account, Account),
    amount: Credits,
) -> ServiceResult<()> {
    // A game may set a price to nothing.
    if amount > Credits(0) {
        Amount::from(amount.0).checked()?;
    }
    let purpose = PaymentPurpose { subject: Some(key.replace(char::is_control, " ")), ..kind.into() };
    draft.ledger.post(Payment::new(purpose, from, to, amount))
}
