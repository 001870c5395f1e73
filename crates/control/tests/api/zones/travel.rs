//! Between a world and an owned zone.

use hexshard_protocol::{Home, PlayerState};

use super::*;
use crate::harness::{EAST, HOME, code, cross, hex, save, state};

async fn destination(player: &Player, path: &str) -> ZoneId {
    player.api.get::<Join>(path).await.unwrap().zone_id
}

#[tokio::test]
async fn a_visitor_has_one_body_and_one_bag_and_goes_back_to_their_last_hex() {
    let cluster = Cluster::with(|settings| settings.first_world.free_travel = false).await;
    let plot = Plot::on(cluster, json!({})).await;
    let Plot { cluster, owner, zone } = &plot;
    let (mut spawn, mut east, _far) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.server(hex(2, 0)).await);
    let (mut inside, ann) = (plot.server().await, cluster.guest().await);
    assert_eq!(destination(&ann, "/api/join").await, HOME);
    let hold = spawn.admit(&ann).await;
    spawn.reserve(EAST, &[hold]).await.unwrap();
    spawn.act(cross(hold, &east)).await.unwrap();
    let before = east.sync(&[], 0).await.arrived.remove(0);
    let hold = Hold { player_id: ann.id, epoch: before.epoch };
    east.act(action(hold, [save(hold, EAST, 400_000)])).await.unwrap();

    let after = inside.receive(&ann).await;
    assert_eq!((after.inventory, east.sync(&[hold], 0).await.lost), (before.inventory, vec![hold.epoch]));
    assert_eq!(destination(&ann, "/api/worlds/w1/join").await, EAST);
    let hold = Hold { epoch: after.epoch, ..hold };
    let home = Some(Home { zone_id: EAST, body: state(EAST, 400_000).body });
    let state = PlayerState { home, ..state(*zone, 1000) };
    inside
        .act(action(
            hold,
            [Operation::SavePlayer { player: hold, state }, Operation::ReleasePlayer { player: hold }],
        ))
        .await
        .unwrap();

    assert_eq!(cluster.admin.read(&format!("/api/admin/players/{}", ann.id)).await["zone_id"], json!(zone));
    assert_eq!(destination(&ann, "/api/join").await, *zone);
    assert_eq!(destination(&ann, "/api/worlds/w1/join").await, EAST);
    assert_eq!(code(ann.join(hex(2, 0)).await), Code::Forbidden);
    plot.put(owner, "bans", &ann).await.unwrap();
    assert_eq!(destination(&ann, "/api/join").await, EAST);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn no_border_leads_into_or_out_of_an_owned_zone() {
    let plot = Plot::new(json!({})).await;
    let (mut outside, mut inside) = (plot.cluster.server(EAST).await, plot.server().await);
    let ([ann], [bob]) = (plot.cluster.fill(&outside).await, plot.cluster.fill(&inside).await);
    assert_eq!(code(outside.reserve(plot.zone, &[ann]).await), Code::BadRequest);
    assert_eq!(code(inside.reserve(EAST, &[bob]).await), Code::BadRequest);
    assert_eq!(outside.act(cross(ann, &inside)).await, Err(Code::BadRequest));
    assert_eq!(inside.act(cross(bob, &outside)).await, Err(Code::BadRequest));
}
