//! One body for each account, and the address that joins give.

use futures_util::future::select;
use hexshard_client::{Client, Ending, Status};
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Link, Player, Wire, in_time};
use hexshard_world::Block;
use serde_json::json;

use crate::scene::*;

async fn is_replaced(client: &Client) {
    let ending = in_time("the old login to end", client.closed()).await;
    assert!(matches!(&ending, Ending::Refused(refusal) if refusal.code == Code::Replaced), "{ending}");
}

#[tokio::test]
async fn a_new_login_replaces_the_old_one_in_the_same_hex_or_on_another_node() {
    let (cluster, world, first) = two_nodes(setup()).await;
    accepted(first.place(first.cell(2, 0, 0), Block::GOLD)).await;
    let second = Player::join(&first.account, world).await;
    is_replaced(&first).await;
    assert_eq!(second.position(), first.position());

    let watcher = cluster.player("Bob", world).await;
    watcher.sees(&second).await;
    let third = Player::join(&first.account, ZoneId::Hex(world, NEXT_DOOR)).await;
    is_replaced(&second).await;
    watcher.until_at("the old body to go", |session, now| session.entities(now).len() == 0).await;
    third.is_on_node("b").await;
    assert_eq!(third.carries(Block::GOLD), STARTER - 1);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_login_to_an_owned_zone_replaces_one_in_a_hex_and_the_other_way_round() {
    let (cluster, world) = one_process(setup()).await;
    let (account, zone) = owned_zone(&cluster, json!({})).await;
    let in_hex = Player::enter(&account, world).await;
    let in_zone = Player::enter(&account, zone).await;
    is_replaced(&in_hex).await;
    let back = Player::enter(&account, world).await;
    is_replaced(&in_zone).await;
    back.is_playing().await;
    assert_eq!(cluster.admin.player(back.id()).await.server_id, Some(back.welcome().server_id));
}

#[tokio::test]
async fn one_account_that_joins_two_hexes_at_once_ends_with_one_body() {
    let (cluster, world) = with_world(Cluster::with_nodes(setup(), &["a", "b"]).await).await;
    let account = cluster.account("Ann").await;
    let (one, other) = tokio::join!(
        Player::enter(&account, home(world)),
        Player::enter(&account, ZoneId::Hex(world, NEXT_DOOR))
    );
    in_time("one to end", select(Box::pin(one.closed()), Box::pin(other.closed()))).await;
    let has_ended = one.view(|session, _| session.status() == Status::Closed);
    let (loser, winner) = if has_ended { (one, other) } else { (other, one) };
    is_replaced(&loser).await;
    accepted(winner.place(winner.cell(2, 0, 0), Block::GOLD)).await;
    assert_eq!(cluster.admin.player(winner.id()).await.server_id, Some(winner.welcome().server_id));
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_login_does_not_wait_for_a_link_that_died_with_no_close() {
    let (cluster, proxy, direct) = proxied_node(setup().with("silence", "1h")).await;
    let (world, account) = (cluster.admin.flat_world(100).await, cluster.account("Ann").await);
    let mut old = Wire::enter(&account.join(world).await.unwrap()).await;
    proxy.set(Link::Stalled);

    let token = account.join(world).await.unwrap().visit_token;
    let mut new = Wire::open(&direct).await;
    assert_eq!(new.hello(&token).await.unwrap().entity, account.player_id().into());
    proxy.set(Link::Up);
    assert_eq!(old.closed().await, Code::Replaced);
    cluster.admin.online(1).await;
}

#[tokio::test]
async fn joins_name_the_advertised_address_which_cannot_be_a_wildcard() {
    let (cluster, proxy, _) = proxied_node(setup()).await;
    let (world, account) = (cluster.admin.flat_world(100).await, cluster.account("Ann").await);
    let join = account.join(world).await.unwrap();
    assert_eq!(format!("http://{}:{}", join.server_host, join.server_port), proxy.url);
    assert_eq!(join.url, proxy.url.replace("http", "ws") + "/play");
    Wire::enter(&join).await;

    let flags = ["--listen", "127.0.0.1:0", "--advertise", "http://0.0.0.0:7701"];
    let mut node =
        cluster.setup.spawn(&[["node", "--name", "b", "--url", &cluster.url].as_slice(), &flags].concat());
    assert_ne!(node.exit_code().await, Some(0));
    assert!(node.log().contains("0.0.0.0") && node.log().lines().count() == 1, "{}", node.log());
    assert_eq!(cluster.admin.node_id("b").await, None);
}
