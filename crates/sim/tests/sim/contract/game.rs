//! What a game keeps, sends and asks for.

use hexshard_protocol::api::*;
use hexshard_protocol::{Code, EntityId, GameState, NodeId, PlayerId};
use hexshard_world::{Block, Body, Hex};
use serde_json::{Value, json};

use super::commits::{by, keyed, refusals};
use super::desk::{Desk, zone};
use crate::stage::{EAST, WEST, ground};

fn deed(operations: Vec<Operation>) -> Action {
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

pub(super) fn an_action_falls_with_those_that_it_builds_on(desk: &mut Desk) {
    let server = desk.server(WEST);
    let put = |name: &str, data: Option<i32>, after: &[u32]| {
        let operation = Operation::PutValue { name: name.into(), saved: data.map(|it| saved(json!(it))) };
        Action { after: after.into(), ..deed(vec![operation]) }
    };
    let undone = Some(Code::Undone);
    let (actions, expected): (Vec<_>, Vec<_>) = [
        (keyed("once", put("kept", Some(1), &[])), None),
        (deed(vec![Operation::Mark { hex: Hex::new(9, 0), mark: None }]), Some(Code::NotFound)),
        (put("dropped", Some(2), &[0]), None),
        (put("dropped", None, &[0, 2]), None),
        (put("kept", Some(3), &[0, 1]), undone),
        (put("kept", Some(4), &[4]), undone),
        (keyed("once", put("kept", Some(5), &[1])), None),
        (put("kept", Some(6), &[6]), undone),
        (put("kept", Some(7), &[8]), undone),
    ]
    .into_iter()
    .unzip();
    assert_eq!(refusals(&desk.commit(server, actions).unwrap()), expected);
    let (first, second) = (desk.load(server).unwrap().records, desk.load(server).unwrap().records);
    assert_eq!(first.values, [("kept".into(), saved(json!(1)))].into());
    assert!(second.first_number >= first.first_number + Records::NUMBERS);
}

pub(super) fn a_thing_crosses_by_mail_and_is_never_in_two_places(desk: &mut Desk) {
    let (west, east, id) = (desk.server(WEST), desk.server(EAST), EntityId(7));
    let thing = Box::new(Thing {
        id,
        kind: 1,
        crossings: 0,
        body: Body::standing_in(ground(0, 0)),
        health: 1,
        goal: None,
        owner: None,
        cargo: [(Block::GOLD.into(), 2)].into(),
        character: Default::default(),
        game: Default::default(),
    });
    let (put, send) = (Operation::PutThing { thing: thing.clone() }, post(EAST, Mail::Thing(thing.clone())));
    let depart = deed(vec![Operation::RemoveThing { id }, send.clone()]);
    assert_eq!(desk.act(west, depart.clone()), Err(Code::NotHeld));
    desk.act(west, deed(vec![put.clone()])).unwrap();
    assert_eq!(desk.act(east, deed(vec![put.clone()])), Err(Code::NotHeld));
    assert_eq!(desk.act(west, deed(vec![send.clone()])), Err(Code::BadRequest));

    let departed = desk.act(west, depart).unwrap();
    let mail_id = desk.sync(east, &[]).unwrap().mail[0].id;
    assert_eq!(departed, Outcome::Applied { handed_off: Vec::new(), posted: vec![mail_id] });
    for (server, copy) in [(west, &put), (west, &send), (east, &put)] {
        assert_eq!(desk.act(server, deed(vec![copy.clone()])), Err(Code::NotHeld));
    }
    let arrive = deed(vec![Operation::Take { mail_id }, put]);
    assert_eq!(desk.act(west, arrive.clone()), Err(Code::Forbidden));
    let twice = desk.commit(east, vec![arrive.clone(), arrive]).unwrap();
    assert_eq!(refusals(&twice), [None, Some(Code::MailTaken)]);
    let kept = [west, east].map(|server| desk.load(server).unwrap().records.things);
    assert_eq!(kept, [vec![], vec![*thing]]);
}

fn wait_for_start(desk: &mut Desk, node: NodeId, running: Registered, hex: Hex) {
    let is_told = (0..600).any(|_| {
        desk.api.idle();
        desk.beat(node, &[(running, ZoneStatus::Active)]).unwrap().start == [zone(hex)]
    });
    assert!(is_told, "{hex:?} alone should have been woken");
}

pub(super) fn mail_and_timers_wake_an_idle_hex(desk: &mut Desk) {
    let node = desk.node("only");
    let west = desk.register(node, WEST, false, 1001).unwrap();
    let shipment =
        |from| Mail::Shipment { from: zone(from), saved: saved(json!(1)), items: [].into(), returned: false };
    assert_eq!(desk.act(west, deed(vec![post(EAST, shipment(EAST))])), Err(Code::BadRequest));
    desk.act(west, deed(vec![post(EAST, shipment(WEST))])).unwrap();
    assert_eq!(desk.beat(node, &[]).unwrap().start, [zone(EAST)]);
    let careless = desk.register(node, EAST, false, 1002).unwrap();
    desk.deregister(careless, true).unwrap();
    wait_for_start(desk, node, west, EAST);

    let east = desk.register(node, EAST, false, 1003).unwrap();
    let letter = desk.sync(east, &[]).unwrap().mail.remove(0);
    assert_eq!(letter.mail, shipment(WEST));
    let timer = Timer {
        due_ms: desk.load(east).unwrap().records.time_ms + 200,
        saved: saved(json!(2)),
        wake_ms: None,
    };
    let set = Operation::PutTimer { name: "alarm".into(), timer: Some(timer.clone()) };
    desk.act(east, deed(vec![Operation::Take { mail_id: letter.id }, set])).unwrap();
    desk.deregister(east, true).unwrap();
    wait_for_start(desk, node, west, EAST);
    let east = desk.register(node, EAST, false, 1004).unwrap();
    assert_eq!(desk.load(east).unwrap().records.timers, [("alarm".into(), timer)].into());
}

pub(super) fn the_worlds_values_change_by_petition(desk: &mut Desk) {
    let (west, east) = (desk.server(WEST), desk.server(EAST));
    let set = |key, data, if_revision| {
        petition(key, Petition::Set { name: "war".into(), saved: saved(data), if_revision })
    };
    let add = |key, name: &str| petition(key, Petition::Add { name: name.into(), amount: 2, version: 1 });
    desk.act(west, deed(vec![set("declare", json!("on"), Some(0)), add("kill", "kills")])).unwrap();
    let late = vec![
        set("peace", Value::Null, Some(0)),
        add("kill", "kills"),
        add("other", "war"),
        add("other", "kills"),
        set("peace", Value::Null, Some(1)),
    ];
    desk.act(east, deed(late)).unwrap();
    let expected = [
        (Some(Code::Changed), 1),
        (Some(Code::KeyReused), 2),
        (Some(Code::BadRequest), 1),
        (None, 3),
        (None, 4),
    ];
    let expected = expected.map(|(code, revision)| (Recipient::Zone(zone(EAST)), code, Some(revision)));
    assert_eq!(rulings(desk.sync(east, &[]).unwrap().mail), expected);
    let value = |name: &str, revision, data| WorldValue { name: name.into(), revision, saved: saved(data) };
    let world = [value("kills", 3, json!(4)), value("war", 4, Value::Null)];
    assert_eq!(desk.sync(west, &[]).unwrap().world, world);
    assert_eq!(desk.load(west).unwrap().records.world, world);
}

pub(super) fn credits_move_by_petition(desk: &mut Desk) {
    let server = desk.server(WEST);
    let player = desk.resident(server);
    let pay = |key, player_id, amount| petition(key, Petition::Pay { player_id, amount: Credits(amount) });
    let charge = |key, amount| petition(key, Petition::Charge { amount: Credits(amount) });
    let (own, short) = (player.player_id, Some(Code::InsufficientCredits));
    let asked = [charge("a", 3), pay("b", own, 1_000_001), pay("b", own, 5), charge("a", 3), charge("a", 1)];
    desk.act(server, by(player, asked.into())).unwrap();
    desk.act(server, deed(vec![charge("c", 1), pay("d", PlayerId(99), 1)])).unwrap();
    let to_player =
        [short, short, None, None, Some(Code::KeyReused)].map(|it| (Recipient::Player(own), it, None));
    let to_hex = [Code::Forbidden, Code::NotFound].map(|it| (Recipient::Zone(zone(WEST)), Some(it), None));
    let mail = desk.sync(server, &[player]).unwrap().mail;
    let forged = Operation::Post { to: Recipient::Player(own), mail: mail[2].mail.clone() };
    assert_eq!(rulings(mail), [&to_player[..], &to_hex].concat());
    assert_eq!(desk.act(server, deed(vec![forged])), Err(Code::Forbidden));

    let spend = |amount: u64| by(player, vec![Operation::Charge { amount: amount.into(), subject: None }]);
    assert_eq!(refusals(&desk.commit(server, vec![spend(3), spend(2)]).unwrap()), [short, None]);
}
