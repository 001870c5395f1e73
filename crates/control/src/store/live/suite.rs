//! What every back end of the live store must do, at times that the tests choose. A new one adds itself to
//! `back_ends`.

use futures_util::StreamExt;
use hexshard_protocol::WorldId;
use hexshard_world::Hex;

use super::memory::MemoryStore;
use super::*;
use crate::store::durable::Standing;

const ZONE: ZoneId = zone(0);

/// Each one empty, with the default rules.
fn back_ends() -> Vec<Box<dyn Live>> {
    vec![Box::new(MemoryStore::new((&ControlSettings::default()).into()))]
}

const fn zone(q: i32) -> ZoneId {
    ZoneId::Hex(WorldId(1), Hex::new(q, 0))
}

fn second(seconds: u64) -> Time {
    Time(seconds * 1000)
}

fn newcomer(player: u64) -> Joiner {
    Joiner { player: PlayerId(player), holder: None, resuming: false, address: None, only: None }
}

fn node(id: u64) -> NodeRow {
    let (name, url) = (id.to_string(), String::new());
    NodeRow { id: NodeId(id), name, url, started_at: Time(0), draining: false, standing: Standing::Online }
}

/// A server of 100 that holds this many.
async fn hosting(live: &dyn Live, held: u32) -> Stored<ServerRow> {
    let server = ServerRow { held, version: u64::from(100 - held), ..ServerRow::sample(1, ZONE, 100) };
    live.put_server(&server, &Moves::default(), Time(0)).await?;
    Ok(server)
}

/// The group's place in the queue, or 0 if it is seated.
async fn place(live: &dyn Live, from: u64, players: &[u64], now: Time) -> Stored<u32> {
    let players: Vec<_> = players.iter().copied().map(PlayerId).collect();
    Ok(match live.seat_group(Group { from: ServerId(from), to: ZONE, players: &players }, now).await? {
        Crossing::Seated(_) => 0,
        Crossing::Queued { place, .. } => place,
    })
}

#[tokio::test]
async fn a_seat_lasts_a_minute_from_its_last_join() -> Stored<()> {
    for live in back_ends() {
        let seated = Admission::Seated(hosting(&*live, 84).await?);
        assert_eq!(live.seat_joiner(ZONE, newcomer(1), second(0)).await?, seated);
        assert_eq!(live.seat_joiner(ZONE, newcomer(1), second(30)).await?, seated);
        live.tidy(second(89)).await?;
        assert_eq!(live.seat_joiner(ZONE, newcomer(2), second(89)).await?, Admission::Shut(Shut::Full));
        assert_eq!(live.seat_joiner(ZONE, newcomer(2), second(90)).await?, seated);
    }
    Ok(())
}

#[tokio::test]
async fn a_held_players_seat_takes_room_only_once_they_are_let_go() -> Stored<()> {
    for live in back_ends() {
        let mut server = hosting(&*live, 100).await?;
        let returning = Joiner { holder: Some(server.id), ..newcomer(1) };
        assert_eq!(live.seat_joiner(ZONE, returning, Time(0)).await?, Admission::Seated(server.clone()));
        assert_eq!(live.server(server.id, Time(0)).await?.unwrap().seats, 0);
        assert!(!live.close_if_unseated(server.id, Time(0)).await?);
        server.let_go();
        live.put_server(&server, &Moves { arrived: vec![], left: vec![PlayerId(1)] }, Time(0)).await?;
        let resuming = Joiner { resuming: true, ..newcomer(2) };
        assert_eq!(live.seat_joiner(ZONE, resuming, Time(0)).await?, Admission::Shut(Shut::Full));
    }
    Ok(())
}

#[tokio::test]
async fn a_group_uses_the_headroom_only_from_a_seat_under_the_soft_cap() -> Stored<()> {
    for live in back_ends() {
        let live = &*live;
        hosting(live, 85).await?;
        assert_eq!(place(live, 2, &[1, 2, 3], second(0)).await?, 1);
        hosting(live, 84).await?;
        assert_eq!(place(live, 2, &Vec::from_iter(1..=17), second(0)).await?, 1);
        assert_eq!(place(live, 2, &Vec::from_iter(1..=16), second(0)).await?, 0);
        assert_eq!(place(live, 2, &Vec::from_iter(1..=16), second(59)).await?, 0);
        assert_eq!(live.zone_servers(ZONE, second(100)).await?[0].seats, 16);
    }
    Ok(())
}

#[tokio::test]
async fn a_place_in_the_queue_lapses_unless_it_is_asked_for() -> Stored<()> {
    for live in back_ends() {
        let live = &*live;
        hosting(live, 85).await?;
        assert_eq!(place(live, 2, &[1], second(0)).await?, 1);
        assert_eq!(place(live, 3, &[2], second(1)).await?, 2);
        hosting(live, 84).await?;
        assert_eq!(place(live, 3, &[2], second(2)).await?, 2);
        assert_eq!(place(live, 3, &[2], second(3)).await?, 0);
        live.unseat_group(Group { from: ServerId(2), to: ZONE, players: &[PlayerId(2)] }).await?;
        assert_eq!(place(live, 2, &[1], second(3)).await?, 1, "only the server that asked gives a seat up");
    }
    Ok(())
}

#[tokio::test]
async fn an_old_copy_of_a_row_changes_nothing() -> Stored<()> {
    for live in back_ends() {
        let server = hosting(&*live, 10).await?;
        hosting(&*live, 20).await?;
        assert_eq!(live.server(server.id, Time(0)).await?.unwrap().players, 10);
        live.remove_server(server.id, Time(0)).await?;
        hosting(&*live, 5).await?;
        assert_eq!(live.servers(Time(0)).await?, []);

        live.put_node(&NodeRow { draining: true, ..node(1) }, Time(0)).await?;
        live.put_node(&node(1), Time(5)).await?;
        assert!(
            matches!(&live.nodes().await?[..], [NodeView { row, heard_at: Time(0), .. }] if row.draining)
        );
        live.remove_node(NodeId(1), Time(5)).await?;
        live.put_node(&node(1), Time(6)).await?;
        assert_eq!(live.nodes().await?, []);
    }
    Ok(())
}

#[tokio::test]
async fn a_closed_server_seats_nobody_and_opens_again_if_it_stays() -> Stored<()> {
    for live in back_ends() {
        let server = hosting(&*live, 0).await?;
        assert!(live.close_if_unseated(server.id, second(0)).await?);
        assert_eq!(live.seat_joiner(ZONE, newcomer(1), second(1)).await?, Admission::Shut(Shut::Draining));
        assert_eq!(live.seat_joiner(ZONE, newcomer(1), second(60)).await?, Admission::Seated(server));
    }
    Ok(())
}

#[tokio::test]
async fn a_start_lock_lapses_and_then_goes_to_a_node_that_still_reports() -> Stored<()> {
    for live in back_ends() {
        assert_eq!(live.claim_start(ZONE, None, second(0)).await?, Start::NoNode);
        live.put_node(&node(1), second(0)).await?;
        live.put_node(&node(2), second(0)).await?;
        assert_eq!(live.claim_start(zone(1), Some(NodeId(1)), second(0)).await?, Start::Placed(NodeId(2)));
        assert_eq!(live.claim_start(ZONE, None, second(0)).await?, Start::Placed(NodeId(1)));
        assert_eq!(live.claim_start(ZONE, None, second(4)).await?, Start::UnderWay);
        live.node_heard(NodeId(2), LoadSample { at: second(5), players: 0, load: NodeLoad::default() })
            .await?;
        assert_eq!(live.claim_start(ZONE, None, second(5)).await?, Start::Placed(NodeId(2)));
        hosting(&*live, 0).await?;
        assert_eq!(live.starts(second(5)).await?, []);

        live.node_heard(NodeId(2), LoadSample { at: second(200), players: 3, load: NodeLoad::default() })
            .await?;
        assert!(matches!(live.node_history(NodeId(2)).await?[..], [LoadSample { players: 3, .. }]));
    }
    Ok(())
}

#[tokio::test]
async fn a_meter_counts_per_address_and_window() -> Stored<()> {
    for live in back_ends() {
        for (address, now, count) in [(1, 0, 1), (1, 59, 2), (2, 59, 1), (1, 60, 1)] {
            let (address, minute) = (IpAddr::from([127, 0, 0, address]), Duration::from_secs(60));
            assert_eq!(live.count(Meter::Logins, address, minute, second(now)).await?, count);
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_subscriber_that_stops_reading_is_cut_off() -> Stored<()> {
    for live in back_ends() {
        let events = live.subscribe(Topic::Node(NodeId(1))).await?;
        live.publish(Topic::Node(NodeId(2)), ControlEvent::Ready).await?;
        for _ in 0..10_000 {
            live.publish(Topic::Node(NodeId(1)), ControlEvent::Drain).await?;
        }
        let heard: Vec<_> = events.collect().await;
        assert!((1..10_000).contains(&heard.len()) && !heard.contains(&ControlEvent::Ready));
    }
    Ok(())
}
