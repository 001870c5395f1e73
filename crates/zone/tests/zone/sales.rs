//! A sale is one action, and leaves nothing behind if the store refuses it.

use hexshard_protocol::api::*;
use hexshard_protocol::*;
use hexshard_world::{Block, Yaw};
use hexshard_zone::*;
use serde_json::{Value, json};

use crate::rules::{CRATE, message, playing};
use crate::stage::*;

const GOLD: ItemId = ItemId(Block::GOLD.0);
const ABSENT: PlayerId = PlayerId(90);

fn market(scene: &mut dyn Scene, player: EntityId, name: &str, price: Value) -> HookResult {
    if name == "open" {
        let stall = scene.spawn(CRATE, ground(5, 5).centre(), Yaw(0))?;
        scene.set_owner(stall, Some(ABSENT))?;
        return scene.issue(stall, GOLD, 2);
    }
    let from = scene.entities(Some(CRATE))[0];
    let sale =
        Sale { from, seller: None, items: SaleItems::Counted(GOLD, 2), price: price.as_u64().unwrap() };
    match name {
        "buy for another" => scene.buy(entity(1), sale),
        "buy from myself" => scene.buy(player, Sale { seller: player.player(), ..sale }),
        _ => scene.buy(player, sale).and_then(|()| scene.notice(Some(player), "thank you")),
    }
}

fn open_market() -> (Stage, usize, usize) {
    let mut stage = playing(market);
    let (first, second) = (stage.join(ground(0, 0)), stage.join(ground(2, 0)));
    stage.ask(first, message("open", Value::Null)).unwrap();
    stage.commits.clear();
    (stage, first, second)
}

#[test]
fn the_items_the_stall_and_the_payment_are_one_action_of_the_buyers() {
    let (mut stage, buyer, _) = open_market();
    assert_eq!(stage.ask(buyer, message("buy", json!(30))), Ok(()));
    let Action { actor, operations, .. } = &stage.commits[0].actions[0];
    let (player, notice) = (actor.unwrap(), "actor 0 bought 2 gold from you for 30 credits.");
    let (subject, notice) = (Some("2 gold".into()), Some(notice.into()));
    let exchange = [
        Operation::ChangeItems { player, item: GOLD, change: 2 },
        Operation::PaySeller { seller: ABSENT, amount: 30.into(), subject, notice },
    ];
    assert_eq!((player.player_id, &operations[..2]), (PlayerId(0), &exchange[..]));
    assert!(matches!(&operations[2..], [Operation::PutThing { thing }] if thing.cargo.is_empty()));
}

#[test]
fn what_one_buyer_cannot_pay_for_is_left_for_the_next() {
    let (mut stage, poor, rich) = open_market();
    stage.next_refusal = Some(Code::InsufficientCredits);
    assert_eq!(stage.ask(poor, message("buy", json!(30))), Err(Code::InsufficientCredits));
    assert_eq!(stage.ask(rich, message("buy", json!(30))), Ok(()));
    assert_eq!(stage.ask(poor, message("buy", json!(30))), Err(Code::NotEnoughItems));
    assert_eq!([poor, rich].map(|actor| stage.actors[actor].notices.len()), [0, 1]);
}

#[test]
fn nobody_buys_unasked_or_from_themselves_or_past_the_greatest_price() {
    let (mut stage, actor, _) = open_market();
    assert_eq!(stage.ask(actor, message("buy for another", json!(1))), Err(Code::ScriptFailed));
    assert_eq!(stage.ask(actor, message("buy from myself", json!(1))), Err(Code::Refused));
    assert_eq!(stage.ask(actor, message("buy", json!(1u64 << 53))), Err(Code::ScriptFailed));
    assert_eq!(stage.ask(actor, message("buy", json!(0))), Ok(()));
    assert!(!stage.operations().any(|it| matches!(it, Operation::PaySeller { .. })));
}
