//! An owned zone's things and their cargo: at the end of a lease, at the zone's archiving, and in a backup.

use std::collections::BTreeMap;

use hexshard_control::{audit, backup};
use hexshard_protocol::api::{ControlEvent, Mail, Operation, Recipient, Saved, Synced, Thing, Timer};
use hexshard_protocol::{Code, EntityId, GameState, PlayerId, Unique, UniqueId};

use super::*;
use crate::game::{SUPPLIES, action_of, issue, post, put_value, shipment};
use crate::keys::stored_text;
use crate::storage::restored;

/// In millimetres. The stall's cells are from 0,0,0 to 3,3,3.
const INSIDE: [i64; 3] = [1500, 0, 1500];
const OUTSIDE: [i64; 3] = [4000, 0, 1500];

/// A plot on a node, with one stall.
struct Market {
    cluster: Cluster,
    plot: Plot,
    stall: Stall,
    node: Node,
    server: Server,
    next_id: u64,
}

impl Market {
    async fn open() -> Self {
        let cluster = Cluster::start().await;
        let (plot, node) = (Plot::buy(&cluster).await, cluster.node("alpha").await);
        let (stall, server) = (plot.stall(0).await, node.host(plot.zone).await);
        Self { cluster, plot, stall, node, server, next_id: 1 }
    }

    /// The tenant can pay for the first day only.
    async fn let_stall(&self) -> Player {
        let tenant = guest_with(&self.cluster, 100).await;
        self.stall.sign(&tenant).await.unwrap();
        tenant
    }

    async fn end_lease(&self, tenant: &Player) {
        self.stall.amend(tenant, json!({"auto_renew": false})).await.unwrap();
        assert_eq!(next_run(&self.cluster).await["ended"], 1);
    }

    async fn archive(&self) -> ApiResult<Value> {
        remove(&self.plot.owner.api, &format!("/api/zones/{}", self.plot.zone)).await
    }

    /// Stores a new thing that carries new supplies.
    async fn put(&mut self, owner: Option<PlayerId>, position: [i64; 3], supplies: u32) -> Thing {
        self.next_id += 2;
        let thing = json!({
            "id": self.next_id, "kind": 1, "crossings": 0, "health": 9, "owner": owner,
            "body": {"position": position, "velocity": [0, 0, 0], "yaw": 0, "grounded": true},
            "cargo": {"200": supplies}, "character": {}, "game": null,
        });
        let thing: Thing = serde_json::from_value(thing).unwrap();
        assert_eq!(
            self.server.act_on_latest(action_of([issue(supplies.into()), put_thing(&thing)])).await,
            None
        );
        thing
    }

    async fn things(&self) -> Vec<Thing> {
        self.server.load().await.records.things
    }
}

fn put_thing(thing: &Thing) -> Operation {
    Operation::PutThing { thing: Box::new(thing.clone()) }
}

fn put_timer() -> Operation {
    let timer = Timer { due_ms: 1 << 50, saved: Saved::default(), wake_ms: None };
    Operation::PutTimer { name: "restock".into(), timer: Some(timer) }
}

async fn supplies_in_mail(player: &Player) -> u64 {
    player.api.read("/api/me/export").await["items_in_mail"]["200"].as_u64().unwrap_or(0)
}

#[tokio::test]
async fn an_eviction_removes_the_tenants_things_alone_and_returns_each_cargo_once() {
    let mut market = Market::open().await;
    let (tenant, owner) = (market.let_stall().await, market.plot.owner.id);
    let (former, stranger) = (market.cluster.guest().await, market.cluster.guest().await);
    for builders in [former.id, owner] {
        market.stall.amend(&tenant, json!({"builders": [builders]})).await.unwrap();
    }
    market.put(Some(tenant.id), INSIDE, 1).await;
    market.put(Some(tenant.id), [3999, -5, 0], 2).await;
    let staying = [
        market.put(Some(former.id), INSIDE, 4).await,
        market.put(Some(tenant.id), OUTSIDE, 8).await,
        market.put(Some(owner), INSIDE, 16).await,
        market.put(Some(stranger.id), INSIDE, 32).await,
        market.put(None, INSIDE, 64).await,
    ];

    for evicted in [0, 0, 1] {
        assert_eq!(market.things().await.len(), 7);
        assert_eq!(next_run(&market.cluster).await["evicted"], evicted);
    }
    run_rent(&market.cluster).await;
    next_run(&market.cluster).await;
    assert_eq!(market.things().await, staying);
    for (player, supplies) in [(&tenant, 3), (&former, 0), (&market.plot.owner, 0), (&stranger, 0)] {
        assert_eq!(supplies_in_mail(player).await, supplies);
    }
    market.cluster.assert_sound().await;

    let mut home = market.node.host(HOME).await;
    let (hold, mail) = (home.admit(&tenant).await, home.receive(&tenant).await.mail);
    let cargo = mail.iter().find(|letter| matches!(letter.mail, Mail::Grant { .. })).unwrap();
    let take = action(hold, [Operation::Take { mail_id: cargo.id }]);
    home.act(take.clone()).await.unwrap();
    assert_eq!(home.act(take).await, Err(Code::MailTaken));
    assert_eq!(home.receive(&tenant).await.inventory.items[&SUPPLIES], 3);
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn an_instance_that_has_not_heard_of_the_end_cannot_unload_the_thing_or_put_it_back() {
    let mut market = Market::open().await;
    let tenant = market.let_stall().await;
    let (hold, chest) = (market.server.admit(&tenant).await, market.put(Some(tenant.id), INSIDE, 5).await);
    let revision = market.server.load().await.records.revision;
    market.end_lease(&tenant).await;

    let emptied = Thing { cargo: BTreeMap::new(), ..chest.clone() };
    let gain = Operation::ChangeItems { player: hold, item: SUPPLIES, change: 5 };
    for stale in [action(hold, [put_thing(&emptied), gain]), action_of([put_thing(&chest)])] {
        assert_eq!(market.server.act_from(revision, stale).await, Some(Code::Changed));
    }
    let body = json!({"held": [hold.epoch], "log_after": 0, "records_after": revision});
    let synced: Synced = market.server.call("sync", body).await.unwrap();
    assert_eq!(synced.records.unwrap().removed_things, [chest.id]);
    let mail: Vec<_> = synced.mail.into_iter().map(|letter| letter.mail).collect();
    assert_eq!(
        mail,
        [Mail::grant(SUPPLIES, 5), Mail::Notice { text: "The lease of Stall has ended.".into() }]
    );
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn cargo_passes_a_full_mailbox_and_the_size_of_a_grant_and_its_owners_server_is_told() {
    let mut market = Market::open().await;
    let tenant = market.let_stall().await;
    for supplies in [u32::MAX, 7] {
        market.put(Some(tenant.id), INSIDE, supplies).await;
    }
    let mut home = market.node.host(HOME).await;
    let junk = Operation::Post { to: Recipient::Player(tenant.id), mail: Mail::Game(GameState(json!(0))) };
    home.commit(&vec![action_of([junk.clone()]); 1000]).await.unwrap();
    assert_eq!(home.act(action_of([junk])).await, Err(Code::TooManyPending));
    home.admit(&tenant).await;
    let mut events = home.events().await;

    market.end_lease(&tenant).await;
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: home.id }));
    assert_eq!(supplies_in_mail(&tenant).await, u64::from(u32::MAX) + 7);
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn a_deleted_players_cargo_is_destroyed_and_the_audit_still_balances() {
    let mut market = Market::open().await;
    let visitor = market.cluster.guest().await;
    market.put(Some(visitor.id), INSIDE, 5).await;
    remove(&visitor.api, "/api/me").await.unwrap();
    market.cluster.assert_sound().await;

    market.archive().await.unwrap();
    let report = audit(market.cluster.stores()).await.unwrap();
    assert_eq!((report.things, report.items[&SUPPLIES].total), (0, 0));
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn a_lease_that_fails_to_end_keeps_its_things_until_it_does() {
    let mut market = Market::open().await;
    let tenant = market.let_stall().await;
    let chest = market.put(Some(tenant.id), INSIDE, 5).await;
    market.stall.amend(&tenant, json!({"auto_renew": false})).await.unwrap();
    // Notices are written after the things have been removed.
    execute(market.cluster.stores(), "ALTER TABLE notices RENAME TO hidden").await.unwrap();
    assert_eq!(next_run(&market.cluster).await["failed"], 1);
    assert_eq!(market.things().await, [chest]);

    execute(market.cluster.stores(), "ALTER TABLE hidden RENAME TO notices").await.unwrap();
    assert_eq!(run_rent(&market.cluster).await["ended"], 1);
    assert_eq!((market.things().await, supplies_in_mail(&tenant).await), (vec![], 5));
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn archiving_removes_every_record_for_good_and_gives_unowned_cargo_to_the_zones_owner() {
    let mut market = Market::open().await;
    let (visitor, leaver) = (market.cluster.guest().await, market.cluster.guest().await);
    let chest = market.put(Some(visitor.id), INSIDE, 1).await;
    market.put(Some(market.plot.owner.id), OUTSIDE, 2).await;
    market.put(None, OUTSIDE, 4).await;
    market.put(Some(leaver.id), OUTSIDE, 8).await;
    assert_eq!(
        market.server.act_on_latest(action_of([put_value("guests", json!(3)), put_timer()])).await,
        None
    );
    remove(&leaver.api, "/api/me").await.unwrap();

    market.archive().await.unwrap();
    assert_eq!(code(market.archive().await), Code::NotFound);
    let new_thing = Thing { id: EntityId(101), ..chest.clone() };
    for late in [put_thing(&chest), put_thing(&new_thing), put_value("guests", json!(4)), put_timer()] {
        assert_eq!(market.server.act_on_latest(action_of([late])).await, Some(Code::Forbidden));
    }
    let records = market.server.load().await.records;
    assert_eq!((records.values.len(), records.timers.len(), records.things.len()), (0, 0, 0));
    assert_eq!((supplies_in_mail(&visitor).await, supplies_in_mail(&market.plot.owner).await), (1, 6));
    let rows = stored_text(&market.cluster).await;
    assert!(!rows.contains("guests") && !rows.contains("restock"), "the records' names are still stored");
    let body = json!({"held": [], "log_after": 0, "records_after": records.revision - 1});
    let heard = market.server.call::<Synced>("sync", body).await.unwrap().records.unwrap();
    assert!(heard.is_complete && heard.values.is_empty(), "an instance must drop all that it has: {heard:?}");
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn archiving_returns_the_zones_mail_and_then_takes_no_more() {
    let mut market = Market::open().await;
    let (zone, mut home) = (market.plot.zone, market.cluster.server(HOME).await);
    let ship =
        |from, to, supplies: u32| action_of([issue(supplies.into()), post(to, shipment(from, supplies))]);
    let set_aside =
        |mail_id| action_of([Operation::SetAside { mail_id, reason: "shut".into(), until_next_load: true }]);
    home.act(ship(HOME, zone, 1)).await.unwrap();
    market.server.act(set_aside(market.server.sync(&[], 0).await.mail[0].id)).await.unwrap();
    home.act(ship(HOME, zone, 2)).await.unwrap();
    market.server.act(ship(zone, zone, 4)).await.unwrap();
    market.server.act(ship(zone, HOME, 8)).await.unwrap();
    let undelivered = home.sync(&[], 0).await.mail[0].id;
    home.act(set_aside(undelivered)).await.unwrap();

    market.archive().await.unwrap();
    let mut came_back = Vec::new();
    for letter in home.sync(&[], 0).await.mail {
        let Mail::Shipment { from, items, returned, .. } = letter.mail else { panic!("{letter:?}") };
        came_back.push((from, items[&SUPPLIES], returned));
    }
    assert_eq!(came_back, [(zone, 2, true), (zone, 1, true)]);
    assert_eq!(supplies_in_mail(&market.plot.owner).await, 4);
    assert_eq!(home.act(ship(HOME, zone, 16)).await, Err(Code::Forbidden));
    let path = format!("/api/admin/game/dead-letters/{undelivered}/return");
    assert_eq!(code(market.cluster.admin.send(&path, json!({})).await), Code::Forbidden);
    assert_eq!(audit(market.cluster.stores()).await.unwrap().items[&SUPPLIES].total, 15);
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn items_keep_their_data_in_an_evicted_tenants_cargo_and_an_archived_zones_mail() {
    let mut market = Market::open().await;
    let (tenant, zone) = (market.let_stall().await, market.plot.zone);
    let first = market.server.load().await.records.first_number;
    let unique = |place| Unique::new(UniqueId(first + place), SUPPLIES, 1, GameState(json!({"wear": place})));
    let chest =
        Thing { uniques: vec![unique(0), unique(1)].into(), ..market.put(Some(tenant.id), INSIDE, 5).await };
    let (saved, items, uniques) = (Saved::default(), [(SUPPLIES, 1)].into(), vec![unique(2)].into());
    let to_itself = post(zone, Mail::Shipment { from: zone, saved, items, returned: false, uniques });
    assert_eq!(market.server.act_on_latest(action_of([put_thing(&chest), issue(1), to_itself])).await, None);
    market.end_lease(&tenant).await;
    market.archive().await.unwrap();

    let owed = market.plot.owner.api.read("/api/me/export").await;
    assert_eq!(owed["uniques_in_mail"], json!([unique(2)]));
    let mut home = market.node.host(HOME).await;
    let hold = home.admit(&tenant).await;
    for letter in home.receive(&tenant).await.mail {
        home.act(action(hold, [Operation::Take { mail_id: letter.id }])).await.unwrap();
    }
    let bag = home.receive(&tenant).await.inventory;
    assert_eq!((bag.items[&SUPPLIES], bag.uniques), (5, chest.uniques));
    market.cluster.assert_sound().await;
}

#[tokio::test]
async fn a_backup_carries_an_owned_zones_records_and_their_revision() {
    let mut market = Market::open().await;
    let tenant = market.let_stall().await;
    let chest = market.put(Some(tenant.id), INSIDE, 5).await;
    assert_eq!(
        market.server.act_on_latest(action_of([put_value("guests", json!(3)), put_timer()])).await,
        None
    );
    let (before, file) = (market.server.load().await.records, market.cluster.folder.path().join("backup"));
    assert_eq!((before.values.len(), before.timers.len()), (1, 1));
    backup(market.cluster.stores(), &file).await.unwrap();

    let copy = restored(&file).await;
    let after = copy.server(market.plot.zone).await.load().await.records;
    assert_eq!((after.values, after.timers), (before.values, before.timers));
    assert_eq!((after.things, after.revision), (vec![chest], before.revision));
    assert_eq!(audit(copy.stores()).await.unwrap().items[&SUPPLIES].total, 5);
    copy.assert_sound().await;
}

#[tokio::test]
async fn the_audit_finds_an_owned_zones_thing_that_is_lost_or_stranded() {
    for (damage, breach) in [
        ("DELETE FROM things", "0 of item 200 exist, and 5 were issued"),
        ("UPDATE owned_zones SET archived_at = 1", "zone z1 is archived, and still has things: 1"),
        ("UPDATE things SET zone_id = 'z9'", "zone z9 does not exist, and has things: 1"),
    ] {
        let mut market = Market::open().await;
        market.put(None, INSIDE, 5).await;
        execute(market.cluster.stores(), damage).await.unwrap();
        assert_eq!(audit(market.cluster.stores()).await.unwrap().breaches, [breach]);
    }
}
