//! Grants, sales, transfers, charges and the audit of them all.

use futures_util::future::join_all;
use hexshard_control::{audit, backup, restore};
use hexshard_protocol::Code;
use hexshard_protocol::api::{Action, Operation, Outcome, Statement};
use hexshard_world::Block;
use tempfile::TempDir;

use super::*;

const GRANT: &str = "/api/admin/credits/grant";
const TRANSFER: &str = "/api/credits/transfer";

async fn transfer(from: &Player, to: &Player, amount: u64) -> ApiResult<Value> {
    from.api.send(TRANSFER, json!({"to": to.id, "amount": amount})).await
}

#[tokio::test]
async fn a_new_account_gets_what_the_settings_say() {
    assert_eq!(balance(&Cluster::start().await.guest().await).await, 0);
    let cluster = Cluster::with(|settings| settings.starting_credits = 25).await;
    assert_eq!(balance(&cluster.guest().await).await, 25);
    assert_eq!(balance(&registered(&cluster, "Ann").await).await, 25);
    assert_eq!(cluster.admin.read("/api/admin/ledger").await["house"]["mint"], -50);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_bad_amount_is_refused_by_name_and_changes_nothing() {
    let cluster = Cluster::start().await;
    let (ann, plot) = (registered(&cluster, "Ann").await, Plot::buy(&cluster).await);
    give(&cluster, &ann, 10).await;
    for amount in [json!(-1), json!(0), json!(1.5), json!(MOST + 1), json!(u64::MAX), json!(1e30)] {
        let sale = json!({"player_id": ann.id, "amount": amount, "reference": "sale"});
        let refused = [
            code(cluster.admin.send(GRANT, json!({"player_id": ann.id, "amount": amount})).await),
            code(cluster.admin.send("/api/admin/credits/top-up", sale).await),
            code(ann.api.send(TRANSFER, json!({"to": plot.owner.id, "amount": amount})).await),
            code(plot.draw(&plot.owner.api, json!({"rent": amount})).await),
        ];
        assert_eq!(refused, [Code::BadAmount; 4], "{amount}");
    }
    assert_eq!(
        code(cluster.admin.send(GRANT, json!({"player_id": ann.id, "amount": "5"})).await),
        Code::BadRequest
    );
    assert_eq!(
        code(cluster.admin.send(GRANT, json!({"player_id": "p999", "amount": 5})).await),
        Code::NotFound
    );
    give(&cluster, &plot.owner, MOST).await;
    assert_eq!(code(transfer(&ann, &plot.owner, 1).await), Code::BalanceLimit);
    assert_eq!((balance(&ann).await, balance(&plot.owner).await), (10, MOST));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_transfer_shows_on_both_statements_and_counts_once_however_often_it_is_retried() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (registered(&cluster, "Ann").await, guest_with(&cluster, 5).await);
    for _ in 0..2 {
        cluster.admin.send_keyed("gift", GRANT, json!({"player_id": ann.id, "amount": 100})).await.unwrap();
    }
    let send = |amount| ann.api.send_keyed("once", TRANSFER, json!({"to": bob.id, "amount": amount}));
    let replies = join_all([send(30), send(30), send(30)]).await;
    assert!(replies.iter().all(|reply| reply.is_ok() && *reply == replies[0]));
    assert_eq!(code(send(31).await), Code::KeyReused);
    assert_eq!(code(transfer(&bob, &ann, 1).await), Code::GuestAccount);
    assert_eq!(code(transfer(&ann, &ann, 1).await), Code::BadRequest);
    assert_eq!(code(transfer(&ann, &bob, 71).await), Code::InsufficientCredits);

    let lines = async |player: &Player| {
        let statement: Statement = player.api.get("/api/me/statement").await.unwrap();
        json!(
            statement
                .lines
                .iter()
                .map(|it| (it.kind, it.amount, it.balance, it.counterparty))
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(lines(&ann).await, json!([["transfer", -30, 70, bob.id], ["grant", 100, 100, "mint"]]));
    assert_eq!(lines(&bob).await, json!([["transfer", 30, 35, ann.id], ["grant", 5, 5, "mint"]]));
    assert_eq!(column(&ann.api, "/api/me/statement?limit=1&page=2", "lines", "kind").await, json!(["grant"]));
    for (account, kinds) in [(bob.id.to_string(), ["transfer", "grant"]), ("mint".into(), ["grant", "grant"])]
    {
        let path = format!("/api/admin/ledger?account={account}");
        assert_eq!(column(&cluster.admin, &path, "transactions", "kind").await, json!(kinds));
    }
}

#[tokio::test]
async fn credits_spent_twice_at_once_are_spent_once() {
    let cluster = Cluster::start().await;
    let (ann, bob, stall) =
        (registered(&cluster, "Ann").await, cluster.guest().await, Plot::buy(&cluster).await.stall(0).await);
    give(&cluster, &ann, 100).await;
    let (transfers, lease) =
        tokio::join!(join_all((0..8).map(|_| transfer(&ann, &bob, 100))), stall.sign(&ann));
    let refused: Vec<_> =
        transfers.into_iter().chain([lease]).filter_map(Result::err).map(|it| it.code).collect();
    assert_eq!((refused, balance(&ann).await), (vec![Code::InsufficientCredits; 8], 0));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_shops_reference_counts_once_and_refunds_cannot_exceed_their_top_up() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (registered(&cluster, "Ann").await, cluster.guest().await);
    let top_up = |player: &Player, amount| {
        let sale = json!({"player_id": player.id, "amount": amount, "reference": "order 'é' 1"});
        cluster.admin.send("/api/admin/credits/top-up", sale)
    };
    let refund = |reference, amount: Option<u64>| {
        let refund = json!({"top_up": "order 'é' 1", "amount": amount, "reference": reference});
        cluster.admin.send("/api/admin/credits/refund", refund)
    };
    assert_eq!(code(refund("r1", None).await), Code::NotFound);
    let (first, again) = tokio::try_join!(top_up(&ann, 100), top_up(&ann, 100)).unwrap();
    assert_eq!(first, again);
    assert_eq!([code(top_up(&ann, 101).await), code(top_up(&bob, 100).await)], [Code::ReferenceReused; 2]);

    let part = refund("r1", Some(40)).await.unwrap();
    assert_eq!((&part["top_up_id"], &refund("r1", Some(40)).await.unwrap()), (&first["id"], &part));
    assert_eq!(code(refund("r1", Some(41)).await), Code::ReferenceReused);
    assert_eq!(code(refund("r2", Some(61)).await), Code::RefundTooLarge);
    transfer(&ann, &bob, 1).await.unwrap();
    assert_eq!(code(refund("r2", None).await), Code::InsufficientCredits);
    give(&cluster, &ann, 11).await;
    assert_eq!(refund("r2", None).await.unwrap(), refund("r2", None).await.unwrap());
    assert_eq!(code(refund("r3", None).await), Code::RefundTooLarge);
    assert_eq!(balance(&ann).await, 10);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_server_charges_its_own_player_together_with_the_rest_of_the_action() {
    let cluster = Cluster::start().await;
    let (mut home, mut east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, guest_with(&cluster, 10).await);
    let hold = home.admit(&ann).await;
    let charge = |amount: u64| Operation::Charge { amount: amount.into(), subject: Some("a lamp".into()) };
    let set = |x| Operation::SetCell { cell: above_ground(x), block: Block::BRICK, expect: Some(Block::AIR) };
    let buy = |amount, x| action(hold, [charge(amount), set(x)]);
    let actions = [keyed("first", buy(4, 1)), keyed("first", buy(4, 1)), buy(4, 1), buy(7, 2), buy(6, 2)];
    let committed = home.commit(&actions).await.unwrap();
    let refused =
        |outcome: &Outcome| if let Outcome::Refused(refusal) = outcome { Some(refusal.code) } else { None };
    let refused: Vec<_> = committed.outcomes.iter().map(refused).collect();
    assert_eq!(refused, [None, None, Some(Code::CellOccupied), Some(Code::InsufficientCredits), None]);
    assert_eq!(column(&ann.api, "/api/me/statement", "lines", "balance").await, json!([0, 6, 10]));

    give(&cluster, &ann, 10).await;
    assert_eq!(east.act(action(hold, [charge(1)])).await, Err(Code::NotHeld));
    assert_eq!(
        home.act(Action { operations: vec![charge(1)], ..Action::default() }).await,
        Err(Code::Forbidden)
    );
    assert_eq!(home.act(action(hold, [charge(0)])).await, Err(Code::BadAmount));
    assert_eq!(balance(&ann).await, 10);
    assert!(audit(cluster.stores()).await.unwrap().is_clean());
}

#[tokio::test]
async fn a_backup_taken_while_players_pay_passes_the_audit() {
    let cluster = Cluster::start().await;
    let (ann, bob) = (registered(&cluster, "Ann").await, guest_with(&cluster, 100).await);
    give(&cluster, &ann, 1_000_000).await;
    let stall = Plot::buy(&cluster).await.stall(0).await;
    stall.sign(&bob).await.unwrap();
    let paying = async {
        loop {
            join_all((0..10).map(|_| transfer(&ann, &bob, 1)))
                .await
                .into_iter()
                .for_each(|it| drop(it.unwrap()));
        }
    };
    let file = cluster.folder.path().join("backup");
    let saving = async {
        until("payments flow", async || balance(&bob).await >= 20).await;
        backup(cluster.stores(), &file).await.unwrap();
    };
    tokio::select! { () = saving => {}, () = paying => {} }

    let folder = TempDir::new().unwrap();
    let settings = settings(&folder);
    restore(&settings.stores, &file).await.unwrap();
    let restored = Cluster::open(folder, settings).await;
    restored.assert_sound().await;
    assert_eq!(stall.lease(&restored).await.unwrap().tenant_id, bob.id);
    assert_eq!(balance(&ann.at(&restored)).await + balance(&bob.at(&restored)).await, 1_000_000);
}

#[tokio::test]
async fn the_ledger_cannot_be_rewritten_and_the_audit_finds_each_kind_of_forgery() {
    let second_bill = "DROP INDEX one_bill_per_period;
        INSERT INTO credit_transactions (id, at, kind, lease_id, period) VALUES (99, 0, 'rent', 1, 0)";
    for (forgery, found) in [
        ("UPDATE credit_accounts SET balance = 7 WHERE id = 2", "account p2 holds 7 credits"),
        ("INSERT INTO credit_accounts VALUES (77, 5)", "all credits sum to 5"),
        ("INSERT INTO credit_entries VALUES (1, 9, 2, 5, 5)", "t1 has 3 entries that sum to 5"),
        (second_bill, "billed twice"),
        ("UPDATE leases SET last_billed = 1, last_paid = 1", "does not show the bills"),
    ] {
        let cluster = Cluster::start().await;
        let stall = Plot::buy(&cluster).await.stall(0).await;
        stall.sign(&guest_with(&cluster, 100).await).await.unwrap();
        for rewrite in ["DELETE FROM credit_entries", "UPDATE credit_transactions SET at = 0"] {
            assert!(
                execute(cluster.stores(), rewrite).await.unwrap_err().to_string().contains("append-only")
            );
        }
        execute(cluster.stores(), forgery).await.unwrap();
        let report = audit(cluster.stores()).await.unwrap();
        assert!(report.breaches.iter().any(|breach| breach.contains(found)), "{report}");
    }
}
