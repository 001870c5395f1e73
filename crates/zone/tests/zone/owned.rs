use std::time::Duration;

use hexshard_protocol::api::*;
use hexshard_protocol::wire::Request;
use hexshard_protocol::*;
use hexshard_world::{Block, BlockPos, Chunk, Controls};

use crate::stage::*;

const BUILDER: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

fn plain(actor: usize, rights: Rights) -> PlayerTerms {
    PlayerTerms {
        player_id: PlayerId(actor as u64),
        rights,
        sub_zones: Vec::new(),
        muted: false,
        expelled: None,
        permissions: Default::default(),
    }
}

/// The change arrives with no event to announce it.
fn amend(stage: &mut Stage, change: impl FnOnce(&mut Terms)) {
    let terms = stage.terms.as_mut().unwrap();
    terms.version += 1;
    change(terms);
    stage.ticks(25);
}

fn entry(number: u64) -> LogEntry {
    LogEntry {
        number,
        player_id: None,
        edits: Vec::new(),
        server_id: Some(ServerId(2)),
        bulk: false,
        events: Vec::new(),
    }
}

#[test]
fn a_sub_zone_admits_its_builders_alone_and_gives_them_nothing_outside() {
    let mut stage = Stage::plot();
    let (builder, tenant) = (stage.join(ground(5, 5)), stage.join(ground(5, 7)));
    let (inside, outside) = (BlockPos::new(10, 20, 10), BlockPos::new(9, 20, 10));
    amend(&mut stage, |terms| {
        let (id, name) = (SubZoneId(1), "stall".into());
        terms.sub_zones.push(SubZoneOutline {
            id,
            name,
            min: inside,
            max: BlockPos::new(12, 30, 12),
            is_leased: true,
            tenant_id: None,
        });
        terms.players = vec![
            plain(builder, BUILDER),
            PlayerTerms { sub_zones: vec![id], ..plain(tenant, Rights::default()) },
        ];
    });
    assert_eq!([stage.place(builder, inside), stage.place(tenant, outside)], [Err(Code::NoBuildRight); 2]);
    assert_eq!([stage.place(builder, outside), stage.place(tenant, inside)], [Ok(()); 2]);
    assert_eq!(stage.place(builder, BlockPos::new(-1, 20, 5)), Err(Code::OutOfBounds));
    let told = |actor: usize| stage.actors[actor].terms.as_ref().unwrap().sub_zones[0].1;
    assert_eq!((told(builder), told(tenant)), (false, true));
    let operations =
        stage.commits.iter().flat_map(|commit| &commit.actions).flat_map(|action| &action.operations);
    assert!(!operations.into_iter().any(|operation| matches!(operation, Operation::ChangeItems { .. })));
}

#[test]
fn a_lost_right_a_mute_and_a_ban_reach_a_player_inside_without_an_event() {
    let mut stage = Stage::plot();
    let actor = stage.join(ground(5, 5));
    assert_eq!(stage.place(actor, ground(7, 7)), Ok(()));
    amend(&mut stage, |terms| {
        terms.players = vec![PlayerTerms { muted: true, ..plain(actor, Rights::default()) }]
    });
    assert_eq!(stage.place(actor, ground(8, 8)), Err(Code::NoBuildRight));
    assert_eq!(stage.ask(actor, Request::Say { text: "hello".into() }), Err(Code::Muted));
    amend(&mut stage, |terms| terms.players[0].expelled = Some(Refusal::new(Code::Banned, "banned here")));
    assert_eq!((stage.actors[actor].closed, stage.zone.player_count()), (Some(Code::Banned), 0));
}

#[test]
fn flight_and_fighting_follow_the_settings_and_nobody_leaves_the_box() {
    let mut stage = Stage::plot();
    let (flier, target) = (stage.join(BlockPos::new(60, 0, 5)), stage.join(BlockPos::new(62, 0, 5)));
    let fly = |stage: &mut Stage| {
        for _ in 0..220 {
            stage.input(flier, Controls { lift: Some(127), ..crate::movement::EAST }, Some(0));
            stage.ticks(1);
        }
        stage.actors[flier].you.body.position
    };
    assert_eq!(<[i64; 3]>::from(fly(&mut stage)), [63_700, 0, 5500]);
    assert_eq!(stage.actors[target].you.health, 100);
    amend(&mut stage, |terms| terms.settings.flight = true);
    assert_eq!(<[i64; 3]>::from(fly(&mut stage)), [63_700, 64_000, 5500]);
}

#[test]
fn an_instance_catches_up_on_edits_chat_and_a_bulk_change_in_order() {
    let mut stage = Stage::plot();
    let actor = stage.join(ground(5, 5));
    stage.ask(actor, Request::Say { text: "mine".into() }).unwrap();
    let (cell, imported) = (ground(7, 7), ground(8, 8));
    let edit = |block, was| vec![CellEdit { cell, block, was }];
    let chat = vec![ZoneEvent::Chat { from: PlayerId(9), name: "far".into(), text: "theirs".into() }];
    let mut edits = Chunk::filled(Block::UNEDITED);
    edits.set(imported, Block::GOLD);
    stage.stored = vec![StoredChunk { position: cell.chunk(), version: 3, edits: edits.encode() }];
    stage.log.extend([
        LogEntry { edits: edit(Block::BRICK, Block::AIR), ..entry(2) },
        LogEntry { bulk: true, ..entry(3) },
        LogEntry { edits: edit(Block::AIR, Block::BRICK), events: chat, ..entry(4) },
    ]);
    stage.ticks(25);
    assert_eq!(stage.place(actor, imported), Err(Code::CellOccupied));
    assert_eq!(stage.place(actor, cell), Ok(()));
    let actor = &stage.actors[actor];
    assert_eq!(actor.chat, ["actor 0: mine", "far: theirs"]);
    assert_eq!(actor.versions, [(cell.chunk(), 3)]);
    assert_eq!(actor.edits, [(1, Block::BRICK), (4, Block::BRICK)]);
}

#[test]
fn a_slow_load_after_a_bulk_change_is_waited_for() {
    let mut stage = Stage::plot();
    let actor = stage.join(ground(5, 5));
    stage.ticks(25);
    let imported = ground(8, 8);
    let mut edits = Chunk::filled(Block::UNEDITED);
    edits.set(imported, Block::GOLD);
    stage.stored = vec![StoredChunk { position: imported.chunk(), version: 3, edits: edits.encode() }];
    stage.log.push(LogEntry { bulk: true, ..entry(1) });
    stage.load_time = Duration::from_secs(8);
    stage.ticks(220);
    assert_eq!(stage.actors[actor].versions, [(imported.chunk(), 3)]);
}
