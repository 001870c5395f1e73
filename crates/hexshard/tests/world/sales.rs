//! Sales between players: the items one way and the credits the other, or neither.

use futures_util::future::join_all;
use hexshard_client::Account;
use hexshard_protocol::Code;
use hexshard_protocol::api::TransactionKind;
use hexshard_testbed::{Cluster, Player, until};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const MARKET: &str = r#"local function stall() return hex.entities("chest")[1] end
function commands.open(player) hex.spawn("chest", player:position()):set_owner(player) end
function commands.stock(player, count) stall():give("gem", count) end
function commands.left() return if stall() then stall():count("gem") else -1 end
function commands.buy(player, count) player:buy({ from = stall(), item = "gem", count = count, price = 10 * count }) end
function commands.engrave(player) return player:give("gem", 1, { motto = "mine" }) end
function commands.haggle(player, offer)
  player:buy({ from = hex.entity(offer.from), item = offer.item, id = offer.id, price = 7 })
  return player:item_data(offer.id)
end
function commands.misspell(player) player:buy({ from = stall(), item = "gem", prise = 1 }) end
"#;

async fn credits(account: &Account) -> u64 {
    account.statement(1).await.unwrap().credits.0
}

async fn sees_stock(player: &Player, count: u32) {
    until("the stock", async || run(player, "left", Value::Null).await == count).await;
}

#[tokio::test]
async fn a_stall_sells_while_its_owner_is_offline_and_only_to_a_buyer_who_can_pay() {
    let cluster = Cluster::serve(lab(MARKET)).await;
    let world = island(&cluster).await;
    let (seller, buyer) = (cluster.player("Sam", world).await, cluster.player("Bea", world).await);
    run(&seller, "open", Value::Null).await;
    run(&seller, "stock", json!(5)).await;
    assert_eq!(answer(seller.send("buy", &json!(1))).await, Err(Code::Refused));
    seller.leave().await;
    cluster.admin.online(1).await;

    cluster.admin.grant_credits(buyer.id(), 25).await;
    assert_eq!(answer(buyer.send("buy", &json!(3))).await, Err(Code::InsufficientCredits));
    assert_eq!((run(&buyer, "left", Value::Null).await, stored(&cluster, &buyer, GEM).await), (json!(5), 0));
    run(&buyer, "buy", json!(2)).await;
    assert_eq!((run(&buyer, "left", Value::Null).await, stored(&cluster, &buyer, GEM).await), (json!(3), 2));
    for (player, amount, balance) in [(&seller, 20, 20), (&buyer, -20, 5)] {
        let line = player.account.statement(1).await.unwrap().lines.remove(0);
        let shown = (line.kind, line.amount, line.balance.0, line.subject);
        assert_eq!(shown, (TransactionKind::Sale, amount, balance, Some("2 gem".into())));
    }

    assert_eq!(answer(buyer.send("misspell", &Value::Null)).await, Err(Code::ScriptFailed));
    assert_eq!(fault(&cluster, "has no option \"prise\"").await, ("scripts/main.luau".into(), 15));
    items_balance(&cluster).await;
}

#[tokio::test]
async fn an_item_with_data_is_sold_from_the_sellers_own_bag_and_they_are_told() {
    let cluster = Cluster::serve(lab(MARKET)).await;
    let world = island(&cluster).await;
    let (seller, buyer) = (cluster.player("Sam", world).await, cluster.player("Bea", world).await);
    cluster.admin.grant_credits(buyer.id(), 20).await;
    let id = run(&seller, "engrave", Value::Null).await;
    let offer = |item: &str| json!({ "from": seller.entity(), "item": item, "id": id });

    assert_eq!(answer(buyer.send("haggle", &offer("brick"))).await, Err(Code::NotEnoughItems));
    assert_eq!(run(&buyer, "haggle", offer("gem")).await, json!({ "motto": "mine" }));
    assert_eq!(answer(buyer.send("haggle", &offer("gem"))).await, Err(Code::NotEnoughItems));
    is_told(&seller, "Bea bought 1 gem from you for 7 credits.").await;
    assert_eq!([credits(&seller.account).await, credits(&buyer.account).await], [7, 13]);
    assert_eq!([stored(&cluster, &seller, GEM).await, stored(&cluster, &buyer, GEM).await], [0, 1]);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn buyers_who_race_for_the_last_item_on_one_instance_and_on_two_make_one_sale() {
    const ROUNDS: u32 = 8;
    let cluster = Cluster::with_nodes(lab(MARKET), &["a", "b"]).await;
    let (_, zone) = owned_zone(&cluster, json!({ "max_players": 2 })).await;
    let join = |name| cluster.player(name, zone);
    let (seller, buyers) = (join("Sam").await, [join("Ann").await, join("Bob").await, join("Cat").await]);
    assert_ne!(buyers[0].welcome().server_id, buyers[1].welcome().server_id);
    assert_eq!(buyers[1].welcome().server_id, buyers[2].welcome().server_id);
    run(&seller, "open", Value::Null).await;
    for buyer in &buyers {
        cluster.admin.grant_credits(buyer.id(), 100).await;
    }

    let mut bought = [0; 3];
    for _ in 0..ROUNDS {
        run(&seller, "stock", json!(1)).await;
        sees_stock(&buyers[1], 1).await;
        let answers = join_all(buyers.iter().map(|buyer| answer(buyer.send("buy", &json!(1))))).await;
        let losers = answers.iter().filter(|&&answer| answer == Err(Code::NotEnoughItems));
        assert_eq!(losers.count(), 2, "{answers:?}");
        bought[answers.iter().position(Result::is_ok).unwrap()] += 1;
    }
    for (buyer, bought) in buyers.iter().zip(bought) {
        let left = 100 - 10 * u64::from(bought);
        assert_eq!((stored(&cluster, buyer, GEM).await, credits(&buyer.account).await), (bought, left));
    }
    assert_eq!(credits(&seller.account).await, u64::from(10 * ROUNDS));
    items_balance(&cluster).await;
}
