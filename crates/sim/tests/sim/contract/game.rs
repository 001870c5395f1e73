//! What a game keeps, sends and asks for.

use hexshard_protocol::api::*;
use hexshard_protocol::{Code, GameState, NodeId, PlayerId};
use hexshard_world::Hex;
use serde_json::{Value, json};

use super::caller::{Caller, zone};
use super::commits::{by, refusals};
use crate::stage::{EAST, WEST};

fn action_of(operations: Vec<Operation>) -> Action {
    Action { operations, ..Action::default() }
}

fn saved(data: Value) -> Saved {
    Saved { version: 1, data: GameState(data) }
}

fn post(hex: Hex, mail: Mail) -> Operation {
    Operation::Post { to: Recipient::Zone(zone(hex)), mail }
}

fn petition(key: &str, petition: Petition) -> Operation {
    Operation::Petition { key: key.into(), petition, note: saved(json!(key)) }
}

/// Each ruling's recipient, refusal, and the revision of its value.
fn rulings(mail: Vec<Letter>) -> Vec<(Recipient, Option<Code>, Option<u64>)> {
    let ruling = |letter: Letter| {
        let Mail::Ruling(ruling) = letter.mail else { panic!("{letter:?} is no ruling") };
        assert_eq!(ruling.note, saved(json!(ruling.key)));
        (letter.to, ruling.refusal.map(|it| it.code), ruling.value.map(|it| it.revision))
    };
    mail.into_iter().map(ruling).collect()
}

fn wait_for_start(caller: &mut Caller, node: NodeId, running: Registered, hex: Hex) {
    let is_told = (0..600).any(|_| {
        caller.api.idle();
        caller.beat(node, &[(running, ZoneStatus::Active)]).unwrap().start == [zone(hex)]
    });
    assert!(is_told, "{hex:?} alone should have been woken");
}

pub(super) fn mail_and_timers_wake_an_idle_hex(caller: &mut Caller) {
    let node = caller.node("only");
    let west = caller.register(node, WEST, false, 1001).unwrap();
    let shipment = |from| Mail::Shipment {
        from: zone(from),
        saved: saved(json!(1)),
        items: [].into(),
        returned: false,
        uniques: Default::default(),
    };
    assert_eq!(caller.act(west, action_of(vec![post(EAST, shipment(EAST))])), Err(Code::BadRequest));
    caller.act(west, action_of(vec![post(EAST, shipment(WEST))])).unwrap();
    assert_eq!(caller.beat(node, &[]).unwrap().start, [zone(EAST)]);
    let careless = caller.register(node, EAST, false, 1002).unwrap();
    caller.deregister(careless, true).unwrap();
    wait_for_start(caller, node, west, EAST);

    let east = caller.register(node, EAST, false, 1003).unwrap();
    let letter = caller.sync(east, &[]).unwrap().mail.remove(0);
    assert_eq!(letter.mail, shipment(WEST));
    let timer = Timer {
        due_ms: caller.load(east).unwrap().records.time_ms + 200,
        saved: saved(json!(2)),
        wake_ms: None,
    };
    let set = Operation::PutTimer { name: "alarm".into(), timer: Some(timer.clone()) };
    caller.act(east, action_of(vec![Operation::Take { mail_id: letter.id }, set])).unwrap();
    caller.deregister(east, true).unwrap();
    wait_for_start(caller, node, west, EAST);
    let east = caller.register(node, EAST, false, 1004).unwrap();
    assert_eq!(caller.load(east).unwrap().records.timers, [("alarm".into(), timer)].into());
}

pub(super) fn the_worlds_values_change_by_petition(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let set = |key, data, if_revision| {
        petition(key, Petition::Set { name: "war".into(), saved: saved(data), if_revision })
    };
    let add = |key, name: &str| petition(key, Petition::Add { name: name.into(), amount: 2, version: 1 });
    caller.act(west, action_of(vec![set("declare", json!("on"), Some(0)), add("kill", "kills")])).unwrap();
    let late = vec![
        set("peace", Value::Null, Some(0)),
        add("kill", "kills"),
        add("other", "war"),
        add("other", "kills"),
        set("peace", Value::Null, Some(1)),
    ];
    caller.act(east, action_of(late)).unwrap();
    let expected = [
        (Some(Code::Changed), 1),
        (Some(Code::KeyReused), 2),
        (Some(Code::BadRequest), 1),
        (None, 3),
        (None, 4),
    ];
    let expected = expected.map(|(code, revision)| (Recipient::Zone(zone(EAST)), code, Some(revision)));
    assert_eq!(rulings(caller.sync(east, &[]).unwrap().mail), expected);
    let value = |name: &str, revision, data| WorldValue { name: name.into(), revision, saved: saved(data) };
    let world = [value("kills", 3, json!(4)), value("war", 4, Value::Null)];
    assert_eq!(caller.sync(west, &[]).unwrap().world, world);
    assert_eq!(caller.load(west).unwrap().records.world, world);
}

pub(super) fn credits_move_by_petition(caller: &mut Caller) {
    let server = caller.server(WEST);
    let player = caller.resident(server);
    let pay = |key, player_id, amount| petition(key, Petition::Pay { player_id, amount: Credits(amount) });
    let charge = |key, amount| petition(key, Petition::Charge { amount: Credits(amount) });
    let (own, short) = (player.player_id, Some(Code::InsufficientCredits));
    let asked = [charge("a", 3), pay("b", own, 1_000_001), pay("b", own, 5), charge("a", 3), charge("a", 1)];
    caller.act(server, by(player, asked.into())).unwrap();
    caller.act(server, action_of(vec![charge("c", 1), pay("d", PlayerId(99), 1)])).unwrap();
    let to_player =
        [short, short, None, None, Some(Code::KeyReused)].map(|it| (Recipient::Player(own), it, None));
    let to_hex = [Code::Forbidden, Code::NotFound].map(|it| (Recipient::Zone(zone(WEST)), Some(it), None));
    let mail = caller.sync(server, &[player]).unwrap().mail;
    let forged = Operation::Post { to: Recipient::Player(own), mail: mail[2].mail.clone() };
    assert_eq!(rulings(mail), [&to_player[..], &to_hex].concat());
    assert_eq!(caller.act(server, action_of(vec![forged])), Err(Code::Forbidden));

    let spend = |amount: u64| by(player, vec![Operation::Charge { amount: amount.into(), subject: None }]);
    assert_eq!(refusals(&caller.commit(server, vec![spend(3), spend(2)]).unwrap()), [short, None]);
}
