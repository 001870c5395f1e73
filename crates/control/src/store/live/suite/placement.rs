//! Placing zones by measured load, and shedding hexes from hot nodes.

use super::*;

/// A hex's server: its number, which is also the hex's `q`, and the share of a thread that it takes.
type Running = (u64, f64);

/// Sends the heartbeat of a node whose servers all started at time 0, and gives the server that it is to shed.
async fn beat(live: &Live, id: u64, threads: u32, running: &[Running], now: Time) -> Stored<Option<u64>> {
    let vitals = |&(number, busy): &Running| {
        let row = ServerRow {
            node: Some(NodeId(id)),
            held: 10,
            ..ServerRow::sample(number, zone(number as i32), 100)
        };
        ServerLoad { row, players: 10, busy }
    };
    let vitals: Vec<_> = running.iter().map(vitals).collect();
    let (servers, zones): (Vec<_>, Vec<_>) = vitals.iter().map(|it| (it.row.id, it.row.zone)).unzip();
    let busy = running.iter().map(|&(_, busy)| busy).sum::<f64>() / f64::from(threads);
    let load = NodeLoad { busy, threads, ..NodeLoad::default() };
    live.put_node(&node(id), now).await?;
    live.node_heard(NodeId(id), LoadSample { at: now, players: 0, load }, servers).await?;
    live.servers_heard(&vitals, now).await?;
    Ok(live.shed(NodeId(id), &zones, now).await?.map(|server| server.0))
}

/// Two nodes of one thread report every 5 s for as long as `seconds` last. Gives the first order to shed, and when.
async fn first_shed(
    live: &Live,
    seconds: std::ops::Range<u64>,
    nodes: [&[Running]; 2],
) -> Stored<Option<(u64, u64)>> {
    for now in seconds.step_by(5) {
        for id in [2, 1] {
            if let Some(server) = beat(live, id, 1, nodes[id as usize - 1], second(now)).await? {
                return Ok(Some((now, server)));
            }
        }
    }
    Ok(None)
}

#[tokio::test]
async fn zones_go_to_the_cooler_node_however_many_it_runs_until_it_would_be_no_cooler() -> Stored<()> {
    on_each_back_end(async |live| {
        beat(live, 1, 1, &[(1, 0.62)], second(0)).await?;
        beat(live, 2, 1, &[(2, 0.1), (3, 0.1), (4, 0.1)], second(0)).await?;
        let mut chosen = Vec::new();
        for q in 10..13 {
            chosen.push(live.claim_start(zone(q), None, second(0)).await?);
        }
        assert_eq!(chosen, [2, 2, 1].map(|id| Start::Placed(NodeId(id))));
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_node_that_stays_hot_sheds_the_cheapest_hex_that_helps_and_it_goes_where_there_is_room()
-> Stored<()> {
    on_each_back_end(async |live| {
        let (hot, cool) = ([(1, 0.02), (2, 0.2), (3, 0.3), (4, 0.4)], [(5, 0.1)]);
        assert_eq!(first_shed(live, 400..600, [&hot, &cool]).await?, Some((430, 2)));
        assert_eq!(
            beat(live, 1, 1, &hot, second(431)).await?,
            Some(2),
            "the order is repeated, with no other"
        );

        beat(live, 3, 1, &[], second(431)).await?;
        live.remove_server(&ServerRow::sample(2, zone(2), 100), second(431)).await?;
        assert_eq!(live.claim_start(zone(2), None, second(431)).await?, Start::Placed(NodeId(2)));
        let settled = [&[hot[0], hot[2], hot[3]][..], &[cool[0], (6, 0.2)]];
        assert_eq!(first_shed(live, 465..600, settled).await?, None);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn nothing_moves_for_a_spike_or_soon_after_its_start_or_to_a_node_that_it_would_heat() -> Stored<()> {
    on_each_back_end(async |live| {
        let (hot, calm) = ([(1, 0.45), (2, 0.5)], [(1, 0.2), (2, 0.2)]);
        assert_eq!(first_shed(live, 240..300, [&hot, &[]]).await?, None);
        assert_eq!(first_shed(live, 300..310, [&calm, &[]]).await?, None);
        assert_eq!(first_shed(live, 310..335, [&hot, &[]]).await?, None);
        assert_eq!(first_shed(live, 335..400, [&calm, &[(3, 0.3)]]).await?, None);
        assert_eq!(first_shed(live, 400..500, [&hot, &[(3, 0.3)]]).await?, None);

        beat(live, 3, 4, &[(4, 0.6), (5, 0.6)], second(500)).await?;
        assert_eq!(
            beat(live, 1, 1, &hot, second(500)).await?,
            Some(1),
            "a node as busy, but larger, has room"
        );
        Ok(())
    })
    .await
}
