//! Petitions for credits and for a world's values, and their rulings.

use hexshard_protocol::PlayerId;

use super::*;
use crate::land::{balance, give};

fn petition(key: &str, petition: Petition) -> Operation {
    Operation::Petition { key: key.into(), petition, note: saved(json!({"for": key})) }
}

fn pay(key: &str, player_id: PlayerId, amount: u64) -> Operation {
    petition(key, Petition::Pay { player_id, amount: Credits(amount) })
}

fn charge(key: &str, amount: u64) -> Operation {
    petition(key, Petition::Charge { amount: Credits(amount) })
}

fn set(key: &str, data: Value, if_revision: Option<u64>) -> Operation {
    petition(key, Petition::Set { name: "war".into(), saved: saved(data), if_revision })
}

fn add(key: &str, name: &str, amount: i64) -> Operation {
    petition(key, Petition::Add { name: name.into(), amount, version: 1 })
}

fn rulings(mail: Vec<Letter>) -> Vec<Ruling> {
    let ruling = |letter: Letter| if let Mail::Ruling(ruling) = letter.mail { Some(*ruling) } else { None };
    mail.into_iter().filter_map(ruling).collect()
}

fn outcomes(mail: Vec<Letter>) -> Vec<Option<Code>> {
    rulings(mail).into_iter().map(|ruling| ruling.refusal.map(|refusal| refusal.code)).collect()
}

#[tokio::test]
async fn a_charge_is_made_once_for_its_key_and_only_if_the_player_can_pay() {
    let cluster = Cluster::start().await;
    let (mut home, player) = (cluster.server(HOME).await, cluster.guest().await);
    let (ann, mut events) = (home.admit(&player).await, home.events().await);
    home.act(action(ann, [charge("truck", 5)])).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: home.id }));
    give(&cluster, &player, 12).await;
    let doomed = action(ann, [charge("truck", 5), put_value("", json!(0))]);
    let twice = action(ann, [charge("truck", 5), charge("truck", 5)]);
    assert_eq!(refusals(&mut home, &[doomed, twice]).await, [Some(Code::BadRequest), None]);
    home.act(action(ann, [charge("truck", 5), charge("vast", u64::MAX)])).await.unwrap();
    home.act(action_of([charge("nobody", 1)])).await.unwrap();

    let (mail, reused) = (home.sync(&[ann], 0).await.mail, Some(Code::KeyReused));
    let (hers, the_zones) = mail.split_at(5);
    assert!(hers.iter().all(|letter| letter.to == Recipient::Player(player.id)));
    assert_eq!(
        outcomes(hers.into()),
        [Some(Code::InsufficientCredits), None, reused, reused, Some(Code::BadAmount)]
    );
    assert_eq!(
        (&the_zones[0].to, outcomes(the_zones.into())),
        (&Recipient::Zone(HOME), vec![Some(Code::Forbidden)])
    );
    assert_eq!(rulings(mail)[1].note, saved(json!({"for": "truck"})));
    let line = player.api.get::<Statement>("/api/me/statement").await.unwrap().lines.remove(0);
    assert_eq!(
        (line.kind, line.balance, line.counterparty, line.subject.as_deref()),
        (TransactionKind::GameCharge, Credits(7), Account::Game, Some("truck"))
    );
    cluster.assert_sound().await;
}

#[tokio::test]
async fn the_game_pays_absent_players_as_far_as_its_overdraft_goes() {
    let cluster = Cluster::with(|settings| settings.game_overdraft = 10).await;
    let (mut home, ann, bob) = (cluster.server(HOME).await, cluster.guest().await, cluster.guest().await);
    let payments = [
        pay("prize", ann.id, 6),
        pay("prize", bob.id, 5),
        pay("prize", bob.id, 4),
        pay("lost", PlayerId(99), 0),
    ];
    home.act(action_of(payments)).await.unwrap();
    assert_eq!((balance(&ann).await, balance(&bob).await), (6, 4));
    assert_eq!(cluster.admin.read("/api/admin/ledger").await["house"]["game"], -10);
    assert_eq!(outcomes(home.sync(&[], 0).await.mail), [Some(Code::NotFound)]);
    assert_eq!(outcomes(home.receive(&bob).await.mail), [Some(Code::InsufficientCredits), None]);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn every_hex_of_a_world_is_told_of_its_values_and_of_two_racing_changes_one_counts() {
    let cluster = Cluster::start().await;
    let (mut home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let mut events = east.events().await;
    home.act(action_of([set("first", json!("on"), Some(0)), add("kill", "kills", 2)])).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: east.id }));
    let late = [
        set("second", json!("off"), Some(0)),
        add("kill", "kills", 2),
        add("a", "kills", -5),
        add("b", "war", 1),
    ];
    east.act(action_of(late)).await.unwrap();
    home.act(action_of([set("peace", Value::Null, None)])).await.unwrap();

    let mail = east.sync(&[], 0).await.mail;
    assert_eq!(
        outcomes(mail.clone()),
        [Some(Code::Changed), Some(Code::KeyReused), None, Some(Code::BadRequest)]
    );
    let value = |name: &str, revision, data| WorldValue { name: name.into(), revision, saved: saved(data) };
    assert_eq!(rulings(mail)[0].value, Some(value("war", 1, json!("on"))));
    let all = [value("kills", 3, json!(-3)), value("war", 4, Value::Null)];
    let after = async |revision: Option<u64>| {
        let request = json!({"held": [], "log_after": 0, "world_after": revision});
        east.call::<Synced>("sync", request).await.unwrap().world
    };
    assert_eq!((after(Some(3)).await, after(None).await), (all[1..].to_vec(), vec![]));
    assert_eq!(home.load().await.records.world, all);
    assert_eq!(cluster.admin.read("/api/admin/worlds/w1/values").await["values"], json!(all));
}

#[tokio::test]
async fn a_ruling_gets_into_a_full_mailbox_and_nothing_is_granted_unreported() {
    let cluster = Cluster::start().await;
    let (mut home, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let flood = |operation: Operation| Action { operations: vec![operation; 10_000], ..Action::default() };
    home.act(flood(pay("once", ann.id, 1))).await.unwrap();
    let note = Operation::Post { to: Recipient::Player(ann.id), mail: Mail::Game(GameState::default()) };
    assert_eq!(home.act(action_of([note])).await, Err(Code::TooManyPending));
    home.act(action_of([pay("again", ann.id, 1)])).await.unwrap();
    assert_eq!(
        (outcomes(home.sync(&[], 0).await.mail), balance(&ann).await),
        (vec![Some(Code::TooManyPending)], 1)
    );
    assert_eq!(home.act(flood(add("one", "count", 1))).await, Err(Code::TooManyPending));
    assert_eq!(home.load().await.records.world, []);
}
