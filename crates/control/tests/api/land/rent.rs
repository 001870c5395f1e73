//! The rent run, grace, eviction and archives.

use hexshard_builds::{Build, Limits};
use hexshard_protocol::Code;
use hexshard_protocol::api::{Credits, LeaseStatus, Mail, Recipient};
use hexshard_world::{Block, BlockPos, Cuboid};

use super::leases::build;
use super::*;

async fn notices(player: &Player) -> Value {
    column(&player.api, "/api/me/notices", "notices", "kind").await
}

async fn standing(stall: &Stall, cluster: &Cluster) -> Option<(LeaseStatus, u64)> {
    stall.lease(cluster).await.map(|lease| (lease.status, lease.owed.0))
}

#[tokio::test]
async fn rent_that_runs_twice_and_on_two_machines_bills_each_period_once() {
    let one = Cluster::start().await;
    let other = one.beside().await;
    let (plot, tenant) = (Plot::buy(&one).await, guest_with(&one, 10_000).await);
    for place in 0..10 {
        plot.stall(place * 4).await.sign(&tenant).await.unwrap();
    }
    assert_eq!(run_rent(&one).await["billed"], 0);
    pass_a_day(&one).await;
    tokio::join!(run_rent(&one), run_rent(&other), run_rent(&one), run_rent(&other));
    let run = run_rent(&other).await;
    assert_eq!((&run["billed"], &run["collected"], &run["failed"]), (&json!(10), &json!(1000), &json!(0)));
    assert_eq!((balance(&tenant).await, balance(&plot.owner).await), (8000, 1900));
    one.assert_sound().await;
}

#[tokio::test]
async fn after_downtime_one_run_catches_up_at_start() {
    let cluster = Cluster::start().await;
    let tenant = guest_with(&cluster, 1000).await;
    Plot::buy(&cluster).await.stall(0).await.sign(&tenant).await.unwrap();
    for _ in 0..5 {
        pass_a_day(&cluster).await;
    }
    let cluster = cluster.restart().await;
    let tenant = tenant.at(&cluster);
    until("the rent has run unasked", async || balance(&tenant).await < 900).await;
    assert_eq!(run_rent(&cluster).await["billed"], 1);
}

#[tokio::test]
async fn a_lease_that_fails_leaves_the_others_settled_and_is_shown_and_retried() {
    let cluster = Cluster::start().await;
    let (plot, full, tenant) =
        (Plot::buy(&cluster).await, Plot::buy(&cluster).await, guest_with(&cluster, 1400).await);
    for place in 0..7 {
        let landlord = if place == 2 { &full } else { &plot };
        landlord.stall(place * 4).await.sign(&tenant).await.unwrap();
    }
    give(&cluster, &full.owner, MOST - 95).await;
    execute(cluster.stores(), "UPDATE leases SET unpaid = 'damaged' WHERE id = 6").await.unwrap();
    let run = next_run(&cluster).await;
    assert_eq!((&run["paid"], &run["failed"], balance(&tenant).await), (&json!(5), &json!(2), 200));
    let listed = cluster.admin.read("/api/admin/rent/runs").await["runs"][0]["failures"].take();
    assert_eq!((&listed[0]["lease_id"], &listed[1]["lease_id"]), (&json!("l3"), &json!("l6")));
    assert!(listed[0]["cause"].as_str().unwrap().contains("would pass the limit"), "{listed}");

    plot.stall(40).await.sign(&full.owner).await.unwrap();
    execute(cluster.stores(), "UPDATE leases SET unpaid = '[]' WHERE id = 6").await.unwrap();
    let run = run_rent(&cluster).await;
    assert_eq!((&run["paid"], &run["failed"], balance(&tenant).await), (&json!(7), &json!(0), 0));
    assert_eq!(run["failures"][0]["settled"], true);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn bills_go_on_in_grace_and_paying_them_all_ends_it() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    let stall = plot.stall(0).await;
    stall.sign(&tenant).await.unwrap();
    for owed in [100, 200] {
        next_run(&cluster).await;
        assert_eq!(standing(&stall, &cluster).await, Some((LeaseStatus::Grace, owed)));
    }
    assert_eq!(
        (notices(&tenant).await, notices(&plot.owner).await),
        (json!(["rent_overdue"]), json!(["rent_overdue"]))
    );
    give(&cluster, &tenant, 199).await;
    assert_eq!(code(stall.pay(&tenant).await), Code::InsufficientCredits);
    assert_eq!(code(stall.pay(&plot.owner).await), Code::Forbidden);
    give(&cluster, &tenant, 2).await;
    tokio::try_join!(stall.pay(&tenant), stall.pay(&tenant)).unwrap();
    let lease = stall.lease(&cluster).await.unwrap();
    assert_eq!((lease.status, lease.grace_until, lease.owed), (LeaseStatus::Active, None, Credits(0)));
    assert_eq!((lease.paid_until - lease.signed_at).num_days(), 3);
    assert_eq!((balance(&tenant).await, balance(&plot.owner).await), (1, 285));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn an_eviction_ends_build_rights_and_moves_only_the_tenants_blocks_to_their_archive() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    let (stall, mut server) = (plot.stall(30).await, cluster.server(plot.zone).await);
    let (owner, hold) = (server.admit(&plot.owner).await, server.admit(&tenant).await);
    server.act(build(owner, 30, Block::GOLD)).await.unwrap();
    stall.sign(&tenant).await.unwrap();
    for edit in [build(hold, 31, Block::BRICK), build(hold, 32, Block::BRICK), build(owner, 34, Block::GOLD)]
    {
        server.act(edit).await.unwrap();
    }
    for evicted in [0, 0, 1] {
        assert_eq!(next_run(&cluster).await["evicted"], evicted);
    }

    assert_eq!(standing(&stall, &cluster).await, None);
    assert_eq!(server.act(build(hold, 31, Block::BRICK)).await, Err(Code::NoBuildRight));
    let synced = server.sync(&[owner, hold], 4).await;
    assert!(synced.log.entries[0].bulk && !synced.terms.unwrap().sub_zones[0].is_leased);
    let eviction = Mail::Eviction {
        sub_zone_id: stall.0.rsplit('/').next().unwrap().parse().unwrap(),
        tenant_id: tenant.id,
    };
    let mail_to =
        |to: Recipient| Vec::from_iter(synced.mail.iter().filter(|it| it.to == to).map(|it| &it.mail));
    assert_eq!(mail_to(Recipient::Zone(plot.zone)), [&eviction]);
    for player in [&tenant, &plot.owner] {
        let [Mail::Notice { text: overdue }, Mail::Notice { text: evicted }] =
            mail_to(Recipient::Player(player.id))[..]
        else {
            panic!("{:?}", synced.mail);
        };
        assert!(overdue.contains("could not be paid") && evicted.contains("was evicted"));
    }
    assert_eq!(server.load().await.block_count, 2);
    assert_eq!(notices(&tenant).await, json!(["evicted", "rent_overdue"]));
    let path = format!(
        "/api/archives/{}",
        tenant.api.read("/api/me/archives").await["archives"][0]["id"].as_str().unwrap()
    );
    assert_eq!(code(plot.owner.api.get::<Value>(&path).await), Code::NotFound);
    let download = tenant.api.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(download.headers()["content-type"], "model/x-vox");
    let file = download.bytes().await.unwrap();
    let limits = Limits { room: Cuboid::of_size([64; 3]), max_blocks: 100, max_unpacked_bytes: 1 << 20 };
    let archived = Build::read(&file, BlockPos::default(), limits).unwrap();
    assert_eq!((archived.block_count, archived.bounds.max), (2, BlockPos::new(1, 0, 0)));

    // The debt is written off.
    give(&cluster, &tenant, 100).await;
    next_run(&cluster).await;
    stall.sign(&tenant).await.unwrap();
    cluster.assert_sound().await;
}

#[tokio::test]
async fn strangers_cannot_crowd_news_of_rent_out_of_a_mailbox() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    plot.stall(30).await.sign(&tenant).await.unwrap();
    for _ in 0..20 {
        let stranger = guest_with(&cluster, 1).await;
        let request = stranger.api.request(Method::PUT, &format!("/api/friends/{}", tenant.id));
        answer::<Value>(request).await.unwrap();
    }
    next_run(&cluster).await;

    let server = cluster.server(plot.zone).await;
    let hold = server.admit(&tenant).await;
    let mail = server.sync(&[hold], 0).await.mail;
    let count = |words: &str| {
        mail.iter().filter(|it| matches!(&it.mail, Mail::Notice { text } if text.contains(words))).count()
    };
    assert_eq!((count("friend request"), count("could not be paid")), (16, 1));
}

#[tokio::test]
async fn a_lease_that_either_side_stops_ends_with_its_paid_period_and_leaves_an_archive() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 1000).await);
    let mut server = cluster.server(plot.zone).await;
    let (hold, stall) = (server.admit(&tenant).await, plot.stall(0).await);
    for (stopper, other) in [(&tenant, &plot.owner), (&plot.owner, &tenant)] {
        stall.sign(&tenant).await.unwrap();
        server.act(build(hold, 1, Block::BRICK)).await.unwrap();
        stall.amend(stopper, json!({"auto_renew": false})).await.unwrap();
        assert_eq!(
            stall.amend(other, json!({"auto_renew": true})).await.unwrap()["lease"]["auto_renew"],
            false
        );
        run_rent(&cluster).await;
        assert_eq!(column(&tenant.api, "/api/me/leases", "leases", "status").await, json!(["active"]));
        assert_eq!(next_run(&cluster).await["ended"], 1);
        assert_eq!(column(&tenant.api, "/api/me/leases", "leases", "status").await, json!([]));
        assert_eq!(notices(other).await[0], "lease_ended");
    }
    assert_eq!(column(&tenant.api, "/api/me/archives", "archives", "evicted").await, json!([false, false]));
    assert_eq!((balance(&tenant).await, server.load().await.block_count), (800, 0));
    let mail = server.sync(&[hold], 0).await.mail;
    assert!(mail.iter().all(|letter| matches!(letter.mail, Mail::Notice { .. })), "nobody was evicted");
    cluster.assert_sound().await;
}
