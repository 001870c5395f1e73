//! A sale: one action that moves credits one way and items the other.

use hexshard_protocol::api::{Action, Hold, Mail, Operation, Statement, TransactionKind};
use hexshard_protocol::{Code, PlayerId};
use hexshard_world::Block;

use super::*;

fn pay(seller: PlayerId, amount: u64) -> Operation {
    let (subject, notice) = (Some("3 brick".into()), Some("Ann has bought 3 brick.".into()));
    Operation::PaySeller { seller, amount: amount.into(), subject, notice }
}

fn buy(buyer: Hold, seller: Hold, count: i64, price: u64) -> Action {
    let bricks = |player, change| Operation::ChangeItems { player, item: Block::BRICK.into(), change };
    action(buyer, [pay(seller.player_id, price), bricks(seller, -count), bricks(buyer, count)])
}

#[tokio::test]
async fn credits_and_items_move_together_or_not_at_all() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (guest_with(&cluster, 50).await, cluster.guest().await);
    let mut home = cluster.server(HOME).await;
    let (buyer, seller) = (home.admit(&ann).await, home.admit(&bob).await);
    assert_eq!(home.act(buy(buyer, seller, 3, 51)).await, Err(Code::InsufficientCredits));
    assert_eq!(home.act(buy(buyer, seller, 201, 30)).await, Err(Code::NotEnoughItems));
    assert_eq!(home.act(buy(buyer, seller, 3, 0)).await, Err(Code::BadAmount));
    assert_eq!(home.act(buy(buyer, buyer, 3, 30)).await, Err(Code::BadRequest));
    assert_eq!(home.act(action(buyer, [pay(PlayerId(999), 30)])).await, Err(Code::NotFound));
    assert_eq!(home.act(Action { actor: None, ..buy(buyer, seller, 3, 30) }).await, Err(Code::Forbidden));
    assert_eq!((balance(&ann).await, home.sync(&[seller], 0).await.mail.len()), (50, 0));

    home.act(buy(buyer, seller, 3, 30)).await.unwrap();
    assert_eq!((balance(&ann).await, cluster.carried(ann.id, Block::BRICK).await), (20, 203));
    assert_eq!((balance(&bob).await, cluster.carried(bob.id, Block::BRICK).await), (30, 197));
    assert_eq!(
        home.sync(&[seller], 0).await.mail[0].mail,
        Mail::Notice { text: "Ann has bought 3 brick.".into() }
    );
    for (player, amount) in [(&ann, -30), (&bob, 30)] {
        let line = player.api.get::<Statement>("/api/me/statement").await.unwrap().lines.remove(0);
        assert_eq!(
            (line.kind, line.amount, line.subject),
            (TransactionKind::Sale, amount, Some("3 brick".into()))
        );
    }
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_seller_who_is_away_is_paid_once_and_finds_no_stale_notice() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (guest_with(&cluster, 50).await, cluster.guest().await);
    let mut home = cluster.server(HOME).await;
    let purchase = keyed("stall", action(home.admit(&ann).await, [pay(bob.id, 20)]));
    home.commit(&[purchase.clone(), purchase]).await.unwrap();
    assert_eq!((balance(&ann).await, balance(&bob).await), (30, 20));
    assert_eq!(home.receive(&bob).await.mail, []);
}
