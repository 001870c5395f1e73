//! What a zone's servers are told of its owner, its tenants and each player's permissions.

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{Permission, Permissions, Synced, Terms};

use super::*;

fn permissions(terms: &Terms) -> Vec<(PlayerId, Permissions)> {
    terms.players.iter().map(|player| (player.player_id, player.permissions.clone())).collect()
}

/// They must have changed since `known`.
async fn next_terms(server: &Server, known: &Terms) -> Terms {
    let body = json!({"held": [], "log_after": 0, "terms_after": known.version});
    server.call::<Synced>("sync", body).await.unwrap().terms.expect("the version should have risen")
}

#[tokio::test]
async fn each_arrival_brings_the_terms_with_that_players_alone() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    plot.stall(0).await.sign(&tenant).await.unwrap();
    let server = cluster.server(plot.zone).await;

    let owners = server.receive(&plot.owner).await.terms.unwrap();
    let tenants = server.receive(&tenant).await.terms.unwrap();
    assert_eq!(permissions(&owners), [(plot.owner.id, Permission::ALL.into())]);
    assert_eq!(permissions(&tenants), [(tenant.id, Permissions::new())]);
    assert_eq!((tenants.owner_id, tenants.sub_zones[0].tenant_id), (Some(plot.owner.id), Some(tenant.id)));
    assert_eq!(tenants.players[0].sub_zones, [tenants.sub_zones[0].id]);

    let synced = server.sync(&[], 0).await;
    assert_eq!(server.load().await.terms, synced.terms);
    let mut arrived = synced.arrived;
    arrived.sort_by_key(|player| player.player_id);
    let terms: Vec<_> = arrived.into_iter().map(|player| player.terms).collect();
    assert_eq!(terms, [Some(owners), Some(tenants)]);

    let home = cluster.server(HOME).await;
    assert_eq!((home.load().await.terms, home.receive(&tenant).await.terms), (None, None));
}

#[tokio::test]
async fn the_terms_follow_every_change_of_tenant_and_of_owner() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    let (stall, server) = (plot.stall(0).await, cluster.server(plot.zone).await);
    let vacant = server.load().await.terms.unwrap();
    assert_eq!((vacant.owner_id, vacant.sub_zones[0].tenant_id), (Some(plot.owner.id), None));

    stall.sign(&tenant).await.unwrap();
    let leased = next_terms(&server, &vacant).await;
    assert_eq!(leased.sub_zones[0].tenant_id, Some(tenant.id));

    let transfer = format!("/api/zones/{}/transfer", plot.zone);
    plot.owner.api.send(&transfer, json!({"player_id": tenant.id})).await.unwrap();
    let transferred = next_terms(&server, &leased).await;
    assert_eq!(transferred.owner_id, Some(tenant.id));

    stall.amend(&tenant, json!({"auto_renew": false})).await.unwrap();
    let ending = server.load().await.terms.unwrap();
    assert_eq!(next_run(&cluster).await["ended"], 1);
    assert_eq!(next_terms(&server, &ending).await.sub_zones[0].tenant_id, None);
}
