//! An owned zone's records, shared by its instances: revisions, conflicts, the feed of changes and the wait queue.

use std::collections::BTreeMap;

use hexshard_control::backup;
use hexshard_protocol::EntityId;
use hexshard_world::{BlockPos, Body, Hex};

use super::*;
use crate::storage::restored;

const CHANGED: Option<Code> = Some(Code::Changed);

struct Shared {
    cluster: Cluster,
    owner: Player,
    zone: ZoneId,
}

impl Shared {
    async fn new() -> Self {
        let cluster = Cluster::with(|settings| settings.starting_credits = 100).await;
        let owner = cluster.guest().await;
        let order = json!({"name": "Plot", "size_tier": "plot", "coord_x": 0, "coord_y": 0});
        let zone =
            serde_json::from_value(owner.api.send("/api/zones", order).await.unwrap()["id"].take()).unwrap();
        Self { cluster, owner, zone }
    }

    async fn instance(&self) -> Server {
        self.cluster.server(self.zone).await
    }
}

/// Gives each action's refusal, and the reply's news.
async fn send(
    server: &mut Server,
    records_after: u64,
    actions: &[Action],
) -> (Vec<Option<Code>>, RecordChanges) {
    server.sequence += 1;
    server.send_from(records_after, actions).await
}

async fn sync(server: &Server, records_after: u64) -> Synced {
    server.call("sync", json!({"held": [], "log_after": 0, "records_after": records_after})).await.unwrap()
}

async fn news(server: &Server, records_after: u64) -> RecordChanges {
    sync(server, records_after).await.records.unwrap()
}

/// Sets a value from the latest revision, so that only the wait queue can refuse it.
async fn set_afresh(server: &mut Server, name: &str) -> Option<Code> {
    let revision = news(server, 0).await.revision;
    send(server, revision, &[set(name, 0)]).await.0[0]
}

fn set(name: &str, number: i32) -> Action {
    action_of([put_value(name, json!(number))])
}

fn reading<const N: usize>(reads: [Read; N], action: Action) -> Action {
    Action { reads: reads.into(), ..action }
}

fn value(name: &str) -> Read {
    Read::Value(name.into())
}

fn values<const N: usize>(entries: [(&str, Option<i32>); N]) -> BTreeMap<String, Option<Saved>> {
    entries.into_iter().map(|(name, number)| (name.into(), number.map(|it| saved(json!(it))))).collect()
}

fn thing(id: u64, x: i32) -> Thing {
    Thing {
        id: EntityId(id),
        kind: 1,
        crossings: 0,
        body: Body::standing_in(BlockPos::new(x, 0, 0)),
        health: 1,
        pending_deaths: 0,
        goal: None,
        walk: None,
        rotation: None,
        owner: None,
        cargo: Default::default(),
        uniques: Default::default(),
        character: Default::default(),
        game: Default::default(),
    }
}

fn put_thing(id: u64, x: i32) -> Action {
    action_of([Operation::PutThing { thing: Box::new(thing(id, x)) }])
}

fn timer() -> Timer {
    Timer { due_ms: u64::MAX, saved: saved(json!("ring")), wake_ms: None }
}

fn put_timer(name: &str, timer: Option<Timer>) -> Action {
    action_of([Operation::PutTimer { name: name.into(), timer }])
}

#[tokio::test]
async fn an_owned_zone_has_no_marks_world_values_or_thing_mail_and_keeps_its_things_near() {
    let shared = Shared::new().await;
    let mut server = shared.instance().await;
    let add = Petition::Add { name: "kills".into(), amount: 1, version: 1 };
    let actions = [
        action_of([Operation::Mark { hex: Hex::default(), mark: None }]),
        action_of([post(shared.zone, Mail::Thing(Box::new(thing(3, 0))))]),
        put_thing(5, -65),
        put_thing(5, -64),
        action_of([Operation::Petition { key: "a".into(), petition: add, note: Saved::default() }]),
    ];
    let bad = Some(Code::BadRequest);
    assert_eq!(send(&mut server, 0, &actions).await.0, [bad, bad, Some(Code::OutOfBounds), None, None]);
    let Mail::Ruling(ruling) = server.sync(&[], 0).await.mail.remove(0).mail else {
        panic!("no ruling came")
    };
    assert_eq!(ruling.refusal.map(|refusal| refusal.code), bad);
    assert_eq!(
        refusals(&mut shared.cluster.server(HOME).await, &[put_thing(5, 0)]).await,
        [Some(Code::NotHeld)]
    );
}

#[tokio::test]
async fn instances_hear_what_others_have_changed_and_not_their_own() {
    let shared = Shared::new().await;
    let (mut one, mut two) = (shared.instance().await, shared.instance().await);
    let mut events = two.events().await;
    let first = [
        set("kept", 1),
        set("dropped", 2),
        put_timer("bell", Some(timer())),
        put_thing(3, 0),
        put_thing(5, 0),
    ];
    assert_eq!(
        send(&mut one, 0, &first).await,
        (vec![None; 5], RecordChanges { revision: 1, ..Default::default() })
    );
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: two.id }));
    let second = [
        action_of([Operation::PutValue { name: "dropped".into(), saved: None }]),
        action_of([Operation::RemoveThing { id: EntityId(3) }]),
    ];
    assert_eq!(send(&mut one, 1, &second).await.0, [None; 2]);

    let synced = sync(&two, 0).await;
    let all = RecordChanges {
        revision: 2,
        is_complete: false,
        values: values([("kept", Some(1)), ("dropped", None)]),
        timers: [("bell".into(), Some(timer()))].into(),
        things: vec![thing(5, 0)],
        removed_things: vec![EntityId(3)],
    };
    assert_eq!((synced.records, synced.instances, synced.log.head), (Some(all), vec![one.id, two.id], 0));
    assert_eq!(news(&two, 1).await.values, values([("dropped", None)]));
    assert_eq!(news(&two, 2).await, RecordChanges { revision: 2, ..Default::default() });
    assert_eq!((two.load().await.records.revision, two.sync(&[], 0).await.records), (2, None));

    let own = [set("own", 3)];
    let (_, heard) = send(&mut two, 1, &own).await;
    assert_eq!((heard.revision, heard.values), (3, values([("dropped", None)])));
    send(&mut one, 3, &[set("kept", 4)]).await;
    let (outcomes, heard) = two.send_from(1, &own).await;
    assert_eq!((outcomes, heard.revision), (vec![None], 4));
    assert_eq!(heard.values, values([("kept", Some(4)), ("dropped", None)]));

    one.deregister(false).await.unwrap();
    assert_eq!(sync(&two, 4).await.instances, [two.id]);
    let hex = sync(&shared.cluster.server(HOME).await, 0).await;
    assert_eq!((hex.records, hex.instances), (None, vec![]));
}

#[tokio::test]
async fn an_action_is_refused_if_another_has_written_what_it_read_or_writes() {
    let shared = Shared::new().await;
    let (mut one, mut two) = (shared.instance().await, shared.instance().await);
    send(&mut two, 0, &[keyed("paid", set("mine", 1)), put_thing(3, 0), put_thing(5, 0)]).await;
    send(&mut one, 1, &[set("count", 1), put_timer("bell", Some(timer())), put_thing(3, 1)]).await;
    let block = Operation::SetCell { cell: BlockPos::default(), block: Block::BRICK, expect: None };
    let too_many = Action { reads: vec![value("mine"); Read::MAX_PER_ACTION + 1], ..set("other", 1) };
    let (actions, expected): (Vec<_>, Vec<_>) = [
        (set("count", 2), CHANGED),
        (Action { after: vec![0], ..set("count", 3) }, Some(Code::Undone)),
        (keyed("paid", set("count", 4)), None),
        (reading([value("count")], set("other", 1)), CHANGED),
        (reading([value("count")], Action::default()), CHANGED),
        (put_timer("bell", None), CHANGED),
        (reading([Read::Timer("bell".into())], set("other", 1)), CHANGED),
        (action_of([Operation::RemoveThing { id: EntityId(3) }]), CHANGED),
        (reading([Read::Thing(EntityId(3))], set("other", 1)), CHANGED),
        (reading([Read::AllRecords], set("other", 1)), CHANGED),
        (too_many, Some(Code::BadRequest)),
        (
            reading(
                [value("bell"), value("mine"), Read::Thing(EntityId(5)), Read::ThingList],
                set("mine", 2),
            ),
            None,
        ),
        (action_of([block]), None),
    ]
    .into_iter()
    .unzip();
    let (outcomes, heard) = send(&mut two, 0, &actions).await;
    assert_eq!((outcomes, heard.revision, heard.values), (expected, 3, values([("count", Some(1))])));
    assert_eq!(send(&mut two, 3, &[reading([Read::AllRecords], set("count", 2))]).await.0, [None]);
    assert_eq!(news(&one, 2).await.values, values([("count", Some(2)), ("mine", Some(2))]));
}

#[tokio::test]
async fn a_commit_that_names_no_revision_cannot_touch_a_record() {
    let shared = Shared::new().await;
    let (mut careful, mut careless) = (shared.instance().await, shared.instance().await);
    send(&mut careful, 0, &[set("count", 1), put_thing(3, 0)]).await;
    let block = Operation::SetCell { cell: BlockPos::default(), block: Block::BRICK, expect: None };
    let actions = [
        set("count", 7),
        put_timer("bell", Some(timer())),
        put_thing(3, 1),
        action_of([Operation::RemoveThing { id: EntityId(3) }]),
        reading([value("count")], action_of([block.clone()])),
        action_of([block]),
    ];
    let bad = Some(Code::BadRequest);
    assert_eq!(refusals(&mut careless, &actions).await, [bad, bad, bad, bad, bad, None]);
    let heard = news(&careless, 0).await;
    assert_eq!((heard.revision, heard.things), (1, vec![thing(3, 0)]));
    assert_eq!(heard.values, values([("count", Some(1))]));
}

#[tokio::test]
async fn a_key_for_one_zone_cannot_send_items_to_a_stranger_as_cargo() {
    let shared = Shared::new().await;
    let key = crate::keys::issue(&shared.cluster, json!({"zone": shared.zone})).await;
    let mut server =
        register(&shared.cluster.anyone.with(&key.secret), shared.zone, json!({})).await.unwrap();
    assert_eq!(send(&mut server, 0, &[put_thing(3, 0)]).await.0, [None]);

    let owner = Some(shared.cluster.guest().await.id);
    let thing = Box::new(Thing { owner, cargo: [(SUPPLIES, 5)].into(), ..thing(3, 0) });
    let actions = [action_of([issue(5), Operation::PutThing { thing }])];
    let body = json!({"epoch": server.epoch, "sequence": 2, "actions": actions, "records_after": 1});
    assert_eq!(code(server.call::<Committed>("commit", body).await), Code::Forbidden);
}

#[tokio::test]
async fn an_action_is_refused_if_a_cell_that_it_read_holds_another_block() {
    let shared = Shared::new().await;
    let (mut one, mut two) = (shared.instance().await, shared.instance().await);
    let cell = BlockPos::default();
    send(&mut one, 0, &[action_of([Operation::SetCell { cell, block: Block::BRICK, expect: None }])]).await;
    let saw = |cell, block| reading([Read::Cell { cell, block }], set("seen", 1));
    let often =
        |times| Action { reads: vec![Read::Cell { cell, block: Block::BRICK }; times], ..set("seen", 2) };
    let (actions, expected): (Vec<_>, Vec<_>) = [
        (saw(cell, Block::AIR), CHANGED),
        (saw(BlockPos::new(i32::MIN, i32::MAX, 0), Block::AIR), Some(Code::OutOfBounds)),
        (often(Read::MAX_CELLS + 1), Some(Code::BadRequest)),
        (often(Read::MAX_CELLS), None),
    ]
    .into_iter()
    .unzip();
    assert_eq!(send(&mut two, 0, &actions).await.0, expected);
}

#[tokio::test]
async fn an_instance_that_read_a_changed_cell_has_the_next_turn_at_all_that_it_read() {
    let shared = Shared::new().await;
    let (mut builder, mut reader) = (shared.instance().await, shared.instance().await);
    let cell = |x| BlockPos::new(x, 0, 0);
    let build = |x| action_of([Operation::SetCell { cell: cell(x), block: Block::BRICK, expect: None }]);
    let survey = |blocks: [Block; 2]| Action {
        reads: (0..).zip(blocks).map(|(x, block)| Read::Cell { cell: cell(x), block }).collect(),
        ..set("survey", 1)
    };
    assert_eq!(send(&mut builder, 0, &[build(0)]).await.0, [None]);
    assert_eq!(send(&mut reader, 0, &[survey([Block::AIR; 2])]).await.0, [CHANGED]);
    assert_eq!(send(&mut builder, 0, &[build(1), build(2)]).await.0, [CHANGED, None]);
    assert_eq!(send(&mut reader, 0, &[survey([Block::BRICK, Block::AIR])]).await.0, [None]);
    assert_eq!(send(&mut builder, 0, &[build(1)]).await.0, [None]);
}

#[tokio::test]
async fn things_are_added_side_by_side_but_not_under_a_reader_of_the_list() {
    let shared = Shared::new().await;
    let (mut one, mut two) = (shared.instance().await, shared.instance().await);
    let count = [reading([Read::ThingList], set("things", 0))];
    send(&mut one, 0, &[put_thing(3, 0)]).await;
    assert_eq!(send(&mut two, 0, &[put_thing(5, 0)]).await.0, [None]);
    assert_eq!(send(&mut two, 0, &count).await.0, [CHANGED], "its own thing must not hide the other's");
    assert_eq!(send(&mut two, 2, &count).await.0, [None]);
    send(&mut one, 3, &[action_of([Operation::RemoveThing { id: EntityId(5) }])]).await;
    assert_eq!(send(&mut two, 3, &count).await.0, [CHANGED]);
}

#[tokio::test]
async fn an_action_that_read_old_terms_is_refused_and_holds_nobody_up() {
    let shared = Shared::new().await;
    let (mut one, mut two) = (shared.instance().await, shared.instance().await);
    let version = one.sync(&[], 0).await.terms.unwrap().version;
    let open = [reading([Read::Terms(version)], set("door", 1))];
    assert_eq!(send(&mut one, 0, &open).await.0, [None]);
    let patch = shared.owner.api.request(Method::PATCH, &format!("/api/zones/{}", shared.zone));
    answer::<Value>(patch.json(&json!({"visibility": "private"}))).await.unwrap();
    assert_eq!(send(&mut one, 1, &open).await.0, [CHANGED]);
    assert_eq!(set_afresh(&mut two, "door").await, None);
}

#[tokio::test]
async fn an_instance_that_lost_a_race_has_the_next_turn_until_it_takes_it_ends_or_falls_silent() {
    let shared = Shared::new().await;
    let (mut busy, mut slow) = (shared.instance().await, shared.instance().await);
    let lose = async |busy: &mut Server, slow: &mut Server| {
        let old = news(slow, 0).await.revision;
        assert_eq!(set_afresh(busy, "count").await, None);
        let actions = [set("count", 1), Action { after: vec![0], ..set("total", 1) }];
        assert_eq!(send(slow, old, &actions).await.0, [CHANGED, Some(Code::Undone)]);
    };
    lose(&mut busy, &mut slow).await;
    let greedy = [set("count", 2), set("total", 2), reading([value("count")], set("other", 2))];
    assert_eq!(send(&mut busy, 1, &greedy).await.0, [CHANGED, CHANGED, None]);
    assert_eq!(set_afresh(&mut slow, "count").await, None);
    assert_eq!(set_afresh(&mut slow, "count").await, CHANGED, "the other has been waiting meanwhile");
    assert_eq!(send(&mut slow, 3, &[]).await.0, []);
    assert_eq!(send(&mut busy, 3, &[]).await.0, []);
    assert_eq!(set_afresh(&mut slow, "count").await, None, "an empty commit gives up the turn");

    lose(&mut busy, &mut slow).await;
    until("the turn lapses", async || set_afresh(&mut busy, "count").await.is_none()).await;
    lose(&mut busy, &mut slow).await;
    slow.deregister(false).await.unwrap();
    assert_eq!(set_afresh(&mut busy, "count").await, None);
}

#[tokio::test]
async fn a_server_that_is_behind_all_that_is_kept_gets_every_record() {
    let shared = Shared::new().await;
    let (mut busy, mut late) = (shared.instance().await, shared.instance().await);
    send(&mut late, 0, &[set("own", 1), put_thing(3, 0), put_timer("bell", Some(timer()))]).await;
    for round in 0..4 {
        let remove = |n| Operation::PutValue { name: format!("gone {round}.{n}"), saved: None };
        let churn = Action { operations: (0..3000).map(remove).collect(), ..Action::default() };
        assert_eq!(send(&mut busy, 1 + round, &[churn]).await.0, [None]);
    }
    let recent = news(&late, 4).await;
    assert_eq!((recent.is_complete, recent.values.len()), (false, 3000));

    let say = action_of([Operation::Announce { event: ZoneEvent::Notice("hello".into()) }]);
    let (outcomes, heard) =
        send(&mut late, 1, &[set("own", 2), reading([value("a")], say.clone()), say]).await;
    let all = RecordChanges {
        revision: 5,
        is_complete: true,
        values: values([("own", Some(1))]),
        timers: [("bell".into(), Some(timer()))].into(),
        things: vec![thing(3, 0)],
        removed_things: Vec::new(),
    };
    assert_eq!((outcomes, &heard), (vec![CHANGED, CHANGED, None], &all));
    assert_eq!(news(&late, u64::MAX).await, all, "a revision that never was is no better");
    assert_eq!(send(&mut late, 5, &[set("own", 2)]).await.0, [None]);
}

#[tokio::test]
async fn a_restore_keeps_the_revision_and_no_server_that_knew_a_later_one() {
    let shared = Shared::new().await;
    let mut old = shared.instance().await;
    send(&mut old, 0, &[set("count", 1)]).await;
    let file = shared.cluster.folder.path().join("backup");
    backup(shared.cluster.stores(), &file).await.unwrap();
    send(&mut old, 1, &[set("count", 2)]).await;

    let copy = restored(&file).await;
    let (old, new) = (old.at(&copy), copy.server(shared.zone).await);
    assert_eq!(code(old.call::<Synced>("sync", json!({"held": [], "log_after": 0})).await), Code::ServerGone);
    assert_eq!(
        (new.load().await.records.revision, news(&new, 0).await.values),
        (1, values([("count", Some(1))]))
    );
}

#[tokio::test]
async fn instances_that_race_lose_no_update() {
    const ADDS: i64 = 25;
    let shared = Shared::new().await;
    let add_all = async || {
        let mut server = shared.instance().await;
        let (mut revision, mut count, mut added) = (0, 0, 0);
        while added < ADDS {
            let (outcomes, heard) =
                send(&mut server, revision, &[action_of([put_value("count", json!(count + 1))])]).await;
            if outcomes == [None] {
                (count, added) = (count + 1, added + 1);
            }
            revision = heard.revision;
            if let Some(Some(saved)) = heard.values.get("count") {
                count = saved.data.0.as_i64().unwrap();
            }
        }
    };
    tokio::join!(add_all(), add_all(), add_all());
    let stored = news(&shared.instance().await, 0).await.values;
    assert_eq!(stored, values([("count", Some(3 * ADDS as i32))]));
}
