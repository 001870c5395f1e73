//! A hex's values and timers, the map's marks, and actions that build on one another.

use hexshard_control::backup;
use hexshard_protocol::FactionId;
use hexshard_world::Hex;

use super::*;
use crate::storage::restored;

fn mark(q: i32, progress: u8) -> Operation {
    let mark = Mark { owner: Some(FactionId(1)), contester: None, progress, label: Some("Fort".into()) };
    Operation::Mark { hex: Hex::new(q, 0), mark: Some(mark) }
}

#[tokio::test]
async fn a_hexs_next_server_finds_its_records_even_after_a_restore() {
    let cluster = Cluster::start().await;
    let (mut home, timer) =
        (cluster.server(HOME).await, Timer { due_ms: u64::MAX, saved: saved(json!([1])), wake_ms: None });
    let odd = json!({"é\u{0}": [1.5, null]});
    let set_timer = Operation::PutTimer { name: "harvest".into(), timer: Some(timer.clone()) };
    home.act(action_of([put_value("kept", odd.clone()), put_value("dropped", json!(1)), set_timer]))
        .await
        .unwrap();
    home.act(action_of([Operation::PutValue { name: "dropped".into(), saved: None }])).await.unwrap();
    let (first, second) = (home.load().await.records, home.load().await.records);
    assert!(second.first_number >= first.first_number + Records::NUMBERS && first.time_ms > 1 << 40);
    assert_eq!(cluster.server(EAST).await.load().await.records.values, [].into());
    publish(&cluster, &bundle()).await.unwrap();

    let file = cluster.folder.path().join("backup");
    backup(cluster.stores(), &file).await.unwrap();
    let copy = restored(&file).await;
    let records = copy.server(HOME).await.load().await.records;
    assert_eq!(records.values, [("kept".into(), saved(odd))].into());
    assert_eq!(records.timers, [("harvest".into(), timer)].into());
    assert_eq!(copy.servers.get::<PublishedGame>("/api/game/bundle").await.unwrap().bundle, bundle());
}

#[tokio::test]
async fn an_action_falls_with_those_that_it_builds_on() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let after =
        |name, after: &[u32]| Action { after: after.into(), ..action_of([put_value(name, json!(true))]) };
    let doomed = action_of([put_value("doomed", json!(1)), issue(5), put_value("", json!(1))]);
    let actions = [
        keyed("once", after("a", &[])),
        doomed,
        after("b", &[0]),
        after("c", &[0, 1]),
        after("d", &[3]),
        after("e", &[5]),
        keyed("once", after("f", &[1])),
        after("g", &[6]),
    ];
    let undone = Some(Code::Undone);
    assert_eq!(
        refusals(&mut home, &actions).await,
        [None, Some(Code::BadRequest), None, undone, undone, undone, None, undone]
    );
    assert_eq!(Vec::from_iter(home.load().await.records.values.into_keys()), ["a", "b"]);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn records_are_bounded_in_name_size_and_number() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    for (operation, code) in [
        (put_value(&"n".repeat(Records::NAME_BYTES + 1), json!(1)), Code::BadRequest),
        (put_value("zero\0", json!(1)), Code::BadRequest),
        (put_value("big", json!("x".repeat(70_000))), Code::TooLarge),
        (issue(i64::MIN), Code::BadRequest),
        (mark(0, 101), Code::BadRequest),
        (mark(4, 0), Code::NotFound),
    ] {
        assert_eq!(home.act(action_of([operation])).await, Err(code));
    }
    let operations = (0..Records::MAX_EACH).map(|n| put_value(&n.to_string(), json!(n))).collect();
    home.act(Action { operations, ..Action::default() }).await.unwrap();
    assert_eq!(home.act(action_of([put_value("more", json!(1))])).await, Err(Code::TooLarge));
    home.act(action_of([put_value("7", json!("again"))])).await.unwrap();
    let make_room = Operation::PutValue { name: "7".into(), saved: None };
    home.act(action_of([make_room, put_value("more", json!(1))])).await.unwrap();
}

#[tokio::test]
async fn anyone_reads_the_marks_and_is_told_when_they_have_not_changed() {
    let cluster = Cluster::start().await;
    let (mut home, path) = (cluster.server(HOME).await, "/api/worlds/w1/marks");
    home.act(action_of([mark(-2, 0), mark(1, 40), mark(3, 0)])).await.unwrap();
    home.act(action_of([Operation::Mark { hex: Hex::new(3, 0), mark: None }])).await.unwrap();
    let page = cluster.anyone.read(&format!("{path}?limit=1")).await;
    let nearest = json!([{"q": 1, "r": 0, "owner": 1, "contester": null, "progress": 40, "label": "Fort"}]);
    assert_eq!((&page["marks"], &page["pagination"]["total"]), (&nearest, &json!(2)));

    let (_, etag) = revalidate(&cluster.anyone, path, "none").await;
    assert_eq!(revalidate(&cluster.anyone, path, &etag).await.0, 304);
    home.act(action_of([mark(1, 41)])).await.unwrap();
    assert_eq!(revalidate(&cluster.anyone, path, &etag).await.0, 200);
    assert_eq!(code(cluster.anyone.get::<Value>("/api/worlds/w2/marks").await), Code::NotFound);
}
