//! Commits: what the store keeps of them, their fences, handoffs and mail. Control's own tests hold the rest of the rules.

use hexshard_protocol::api::*;
use hexshard_protocol::{Code, Epoch, PlayerState};
use hexshard_sim::Order;
use hexshard_world::{Block, BlockPos, Body, Chunk};

use super::caller::{Caller, zone};
use crate::stage::{EAST, WEST, ground, spot};

const APPLIED: Outcome = Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };

pub(super) fn by(actor: Hold, operations: Vec<Operation>) -> Action {
    Action { actor: Some(actor), operations, ..Action::default() }
}

fn bricks(player: Hold, change: i64) -> Operation {
    Operation::ChangeItems { player, item: Block::BRICK.into(), change }
}

fn set(cell: BlockPos, block: Block, expect: Block) -> Operation {
    Operation::SetCell { cell, block, expect: Some(expect) }
}

fn place(player: Hold, x: i32) -> Action {
    by(player, vec![set(ground(x, 0), Block::BRICK, Block::AIR), bricks(player, -1)])
}

/// In each bag of the reply.
fn counts(committed: &Committed) -> Vec<u32> {
    committed.inventories.iter().map(|bag| bag.inventory.items[&Block::BRICK.into()]).collect()
}

pub(super) fn refusals(committed: &Committed) -> Vec<Option<Code>> {
    let code = |outcome: &_| if let Outcome::Refused(refusal) = outcome { Some(refusal.code) } else { None };
    committed.outcomes.iter().map(code).collect()
}

pub(super) fn edits_reach_the_log_the_next_load_and_clients(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let (builder, neighbour) = (caller.resident(west), caller.resident(east));
    let undo = by(builder, vec![set(ground(2, 0), Block::AIR, Block::BRICK)]);
    let log = caller.commit(west, vec![place(builder, 1), place(builder, 2), undo]).unwrap().log;
    let edits = vec![CellEdit { cell: ground(2, 0), block: Block::AIR, was: Block::BRICK }];
    let (player_id, server_id) = (Some(builder.player_id), Some(west.server_id));
    assert_eq!(
        log.entries[2],
        LogEntry { number: 3, player_id, edits, server_id, bulk: false, events: vec![] }
    );
    assert_eq!(caller.sync(west, &[builder]).unwrap().log, log);
    assert_eq!(caller.act(east, place(neighbour, 30)), Ok(APPLIED));

    let loaded = caller.load(west).unwrap();
    assert_eq!(
        (loaded.block_count, loaded.log_head, loaded.chunks.len(), loaded.chunks[0].version),
        (1, 3, 1, 3)
    );
    let stored = Chunk::decode(&loaded.chunks[0].edits).unwrap();
    assert_eq!(
        [1, 2, 30].map(|x| stored.get(ground(x, 0))),
        [Block::BRICK, Block::UNEDITED, Block::UNEDITED]
    );
    let served = caller.chunk(WEST, ground(1, 0).chunk());
    assert_eq!(served.versions, [(WEST, 3), (EAST, 1)]);
    let chunk = Chunk::decode(&served.data).unwrap();
    assert_eq!([1, 2, 30].map(|x| chunk.get(ground(x, 0))), [Block::BRICK, Block::AIR, Block::BRICK]);
}

pub(super) fn an_ended_server_cannot_write(caller: &mut Caller) {
    let server = caller.server(WEST);
    let player = caller.resident(server);
    let impostor = Registered { epoch: Epoch(server.epoch.0 + 1), ..server };
    assert_eq!(caller.commit(impostor, vec![place(player, 1)]).err(), Some(Code::ServerGone));
    caller.deregister(server, false).unwrap();
    let next = caller.server(WEST);
    assert_eq!(caller.commit(server, vec![place(player, 1)]).err(), Some(Code::ServerGone));
    assert_eq!(caller.sync(server, &[player]).err(), Some(Code::ServerGone));
    assert_eq!(caller.act(next, place(player, 1)), Err(Code::NotHeld));
    assert_eq!(caller.sync(next, &[]), Ok(Synced::default()));
    let node = caller.node("bystander");
    assert_eq!(caller.beat(node, &[(server, ZoneStatus::Active)]).unwrap().gone, [server.server_id]);
}

pub(super) fn an_action_across_a_border_needs_both_servers(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let player = caller.resident(west);
    let across = |action| Action { partner: Some(west), ..action };
    assert_eq!(caller.act(east, place(player, 30)), Err(Code::NotHeld));
    assert_eq!(counts(&caller.commit(east, vec![across(place(player, 30))]).unwrap()), [9]);
    assert_eq!(
        caller.act(east, across(by(player, vec![Operation::ReleasePlayer { player }]))),
        Err(Code::NotHeld)
    );
    caller.deregister(west, false).unwrap();
    let late = caller.commit(east, vec![across(place(player, 31))]).unwrap();
    assert_eq!((refusals(&late), counts(&late)), (vec![Some(Code::ServerGone)], vec![9]));
}

pub(super) fn a_handoff_moves_the_player_to_a_new_epoch(caller: &mut Caller) {
    let (west, east) = (caller.server(WEST), caller.server(EAST));
    let player = caller.resident(west);
    let body = Body::standing_in(ground(30, 0));
    let state = PlayerState {
        zone_id: zone(EAST),
        body,
        health: 60,
        group: 7,
        game: Default::default(),
        home: None,
        character: Default::default(),
    };
    let save = by(player, vec![Operation::SavePlayer { player, state: state.clone() }]);
    assert_eq!(caller.act(west, save.clone()), Ok(APPLIED));
    let new = caller.hand_off(west, &[player], east).unwrap()[0];
    assert!(new.epoch > player.epoch);

    assert_eq!(caller.act(west, save), Err(Code::NotHeld));
    assert_eq!(caller.sync(west, &[player]).unwrap().lost, [player.epoch]);
    let arrived = caller.sync(east, &[]).unwrap().arrived.remove(0);
    assert_eq!((arrived.epoch, arrived.state), (new.epoch, Some(state)));
    assert_eq!(caller.sync(east, &[new]), Ok(Synced::default()));

    assert_eq!(caller.act(east, by(new, vec![Operation::ReleasePlayer { player: new }])), Ok(APPLIED));
    assert_eq!(caller.sync(east, &[new]).unwrap().lost, [new.epoch]);
    assert_eq!(caller.join(player.player_id, None).map(|join| join.zone_id), Ok(zone(EAST)));
}

pub(super) fn a_handoff_needs_an_active_target_with_room(caller: &mut Caller) {
    let (west, node) = (caller.server(WEST), caller.node("target"));
    let (east, pair) =
        (caller.register(node, EAST, true, 0).unwrap(), [caller.resident(west), caller.resident(west)]);
    assert_eq!(caller.hand_off(west, &pair, east), Err(Code::ZoneStarting));
    caller.beat(node, &[(east, ZoneStatus::Active)]).unwrap();
    (0..6).for_each(|_| _ = caller.resident(east));
    assert_eq!(caller.hand_off(west, &pair, east), Err(Code::ZoneFull));
    assert_eq!(caller.hand_off(west, &pair[..1], east).map(|moved| moved.len()), Ok(1));
    caller.beat(node, &[(east, ZoneStatus::Draining)]).unwrap();
    assert_eq!(caller.hand_off(west, &pair[1..], east), Err(Code::ZoneDraining));
    caller.deregister(east, false).unwrap();
    assert_eq!(caller.hand_off(west, &pair[1..], east), Err(Code::ServerGone));
}

pub(super) fn a_letter_is_taken_once(caller: &mut Caller) {
    let server = caller.server(WEST);
    let (reader, absent) = (caller.api.guest("Reader"), caller.guest());
    let reader = Hold { player_id: reader, epoch: caller.log_in(reader, server).epoch };
    let writer = caller.resident(server);
    let whisper = Mail::Whisper { from: writer.player_id, name: "Writer".into(), text: "hello".into() };
    let post = |to| by(writer, vec![Operation::Post { to, mail: whisper.clone() }]);
    assert_eq!(caller.act(server, post(Recipient::Player(absent))), Err(Code::PlayerOffline));
    assert_eq!(caller.act(server, post(Recipient::PlayerNamed("Nobody".into()))), Err(Code::NotFound));
    assert_eq!(caller.act(server, post(Recipient::PlayerNamed("Reader".into()))), Ok(APPLIED));
    let (item, position) = (Block::BRICK.into(), spot(40, 0));
    caller.order(reader.player_id, Order::Grant(item, 5)).unwrap();
    caller.order(reader.player_id, Order::Teleport(position)).unwrap();

    let letters = caller.sync(server, &[reader, writer]).unwrap().mail;
    let expected = [whisper.clone(), Mail::grant(item, 5), Mail::Teleport { zone_id: zone(EAST), position }];
    assert!(letters.iter().map(|letter| &letter.mail).eq(&expected), "{letters:?}");
    let take = |actor| by(actor, vec![Operation::Take { mail_id: letters[1].id }]);
    let taken = caller.commit(server, vec![take(writer), take(reader), take(reader)]).unwrap();
    assert_eq!(
        (refusals(&taken), counts(&taken)),
        (vec![Some(Code::Forbidden), None, Some(Code::MailTaken)], vec![15])
    );
    assert_eq!(caller.sync(server, &[writer]).unwrap().arrived[0].mail.len(), 2);
}

pub(super) fn a_login_drops_a_waiting_kick(caller: &mut Caller) {
    let (server, player) = (caller.server(WEST), caller.guest());
    assert_eq!(caller.order(player, Order::Kick("rude".into())), Err(Code::PlayerOffline));
    let hold = Hold { player_id: player, epoch: caller.log_in(player, server).epoch };
    caller.order(player, Order::Kick("rude".into())).unwrap();
    assert_eq!(caller.sync(server, &[hold]).unwrap().mail[0].mail, Mail::Kick { reason: "rude".into() });
    assert_eq!(caller.log_in(player, server).mail, []);
}
