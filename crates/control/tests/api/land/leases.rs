//! Drawing sub-zones, signing leases, and who builds where.

use futures_util::future::join_all;
use hexshard_protocol::Code;
use hexshard_protocol::api::{Action, Hold, Operation};
use hexshard_world::{Block, BlockPos};

use super::*;

pub(super) fn build(player: Hold, x: i32, block: Block) -> Action {
    action(player, [Operation::SetCell { cell: BlockPos::new(x, 0, 0), block, expect: None }])
}

#[tokio::test]
async fn a_box_must_lie_inside_the_zone_and_clear_of_the_others() {
    let cluster = Cluster::with(|settings| settings.limits.sub_zones_per_zone = 2).await;
    let (plot, stranger) = (Plot::buy(&cluster).await, cluster.guest().await);
    let (owner, first) = (&plot.owner.api, plot.stall(0).await);
    for (min, max, refusal) in [
        ([3, 3, 3], [9, 9, 9], Code::Overlap),
        ([1, 1, 1], [2, 2, 2], Code::Overlap),
        ([9, 9, 9], [10, 8, 10], Code::InvertedBox),
        ([-1, 9, 9], [9, 9, 9], Code::OutOfBounds),
        ([9, 9, 9], [9, 64, 9], Code::OutOfBounds),
        ([i32::MIN; 3], [i32::MAX; 3], Code::OutOfBounds),
    ] {
        assert_eq!(code(plot.draw(owner, json!({"min": min, "max": max})).await), refusal, "{min:?}");
    }
    let beside = json!({"min": [4, 0, 0], "max": [63, 63, 63]});
    assert_eq!(code(plot.draw(&stranger.api, beside.clone()).await), Code::Forbidden);
    plot.draw(owner, beside).await.unwrap();
    assert_eq!(
        code(plot.draw(owner, json!({"min": [0, 9, 0], "max": [0, 9, 0]})).await),
        Code::TooManySubZones
    );

    assert_eq!(code(alter(owner, &first.0, json!({"max": [4, 3, 3]})).await), Code::Overlap);
    assert_eq!(code(alter(&stranger.api, &first.0, json!({"rent": 1})).await), Code::Forbidden);
    assert_eq!(code(remove(&stranger.api, &first.0).await), Code::Forbidden);
    alter(owner, &first.0, json!({"name": "Kiosk", "max": [3, 9, 3]})).await.unwrap();
    let list = format!("/api/zones/{}/sub-zones", plot.zone);
    assert_eq!(column(&cluster.anyone, &list, "sub_zones", "name").await, json!(["Kiosk", "Stall"]));
    remove(owner, &first.0).await.unwrap();
    assert_eq!(column(&cluster.anyone, &list, "sub_zones", "name").await, json!(["Stall"]));
}

#[tokio::test]
async fn of_many_who_race_for_a_lease_one_gets_it_and_the_others_pay_nothing() {
    let cluster = Cluster::with(|settings| settings.starting_credits = 119).await;
    let (plot, rivals) = (Plot::buy(&cluster).await, cluster.guests(8).await);
    let stall = plot.draw(&plot.owner.api, json!({"rent": 119})).await.unwrap();
    let signed = join_all(rivals.iter().map(|rival| stall.sign(rival))).await;
    let tenant = stall.lease(&cluster).await.unwrap().tenant_id;
    for (rival, signed) in rivals.iter().zip(signed) {
        let expected = if rival.id == tenant { (None, 0) } else { (Some(Code::Leased), 119) };
        assert_eq!((signed.err().map(|refusal| refusal.code), balance(rival).await), expected);
    }
    // The platform's 5.95 is rounded down.
    assert_eq!(balance(&plot.owner).await, 119 + 114);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_lease_keeps_the_price_and_the_box_that_were_signed() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 99).await);
    let (stall, owner) = (plot.stall(0).await, &plot.owner.api);
    assert_eq!(code(stall.sign(&tenant).await), Code::InsufficientCredits);
    assert_eq!(
        code(tenant.api.send(&format!("{}/lease", stall.0), json!({"rent": 90})).await),
        Code::OfferChanged
    );
    give(&cluster, &tenant, 901).await;
    stall.sign(&tenant).await.unwrap();
    alter(owner, &stall.0, json!({"rent": 500, "period": "monthly"})).await.unwrap();
    assert_eq!(code(alter(owner, &stall.0, json!({"max": [1, 1, 1]})).await), Code::Leased);
    assert_eq!(code(remove(owner, &stall.0).await), Code::Leased);
    next_run(&cluster).await;
    assert_eq!((balance(&tenant).await, balance(&plot.owner).await), (800, 190));
}

#[tokio::test]
async fn only_the_tenant_those_named_and_the_owner_build_in_a_sub_zone() {
    let cluster = Cluster::start().await;
    let (plot, tenant, friend) =
        (Plot::buy(&cluster).await, guest_with(&cluster, 100).await, cluster.guest().await);
    let (stall, mut server) = (plot.stall(0).await, cluster.server(plot.zone).await);
    let holds = [server.admit(&plot.owner).await, server.admit(&tenant).await, server.admit(&friend).await];
    let mut builders = async || {
        let mut allowed = Vec::new();
        for hold in holds {
            allowed.push(server.act(build(hold, 1, Block::BRICK)).await.is_ok());
        }
        allowed
    };
    assert_eq!(builders().await, [true, false, false]);
    stall.sign(&tenant).await.unwrap();
    assert_eq!(builders().await, [true, true, false]);
    let naming = json!({"builders": [friend.id]});
    assert_eq!(code(stall.amend(&friend, naming.clone()).await), Code::Forbidden);
    assert_eq!(code(stall.amend(&plot.owner, naming.clone()).await), Code::Forbidden);
    assert_eq!(code(stall.amend(&tenant, json!({"builders": ["p999"]})).await), Code::NotFound);
    stall.amend(&tenant, naming).await.unwrap();
    assert_eq!(builders().await, [true, true, true]);
    assert_eq!(server.act(build(holds[1], 4, Block::BRICK)).await, Err(Code::NoBuildRight));
    remove(&friend.api, "/api/me").await.unwrap();
    assert_eq!(stall.lease(&cluster).await.unwrap().builders, []);
}

#[tokio::test]
async fn a_hidden_zone_hides_its_sub_zones_from_all_but_their_tenants() {
    let cluster = Cluster::start().await;
    let (plot, tenant, stranger) =
        (Plot::buy(&cluster).await, guest_with(&cluster, 100).await, guest_with(&cluster, 100).await);
    let (taken, free) = (plot.stall(0).await, plot.stall(4).await);
    taken.sign(&tenant).await.unwrap();
    alter(&plot.owner.api, &format!("/api/zones/{}", plot.zone), json!({"visibility": "private"}))
        .await
        .unwrap();
    assert_eq!(code(stranger.api.get::<Value>(&taken.0).await), Code::NotFound);
    assert_eq!(code(free.sign(&stranger).await), Code::NotFound);
    assert_eq!(
        taken.amend(&tenant, json!({"auto_renew": false})).await.unwrap()["lease"]["auto_renew"],
        false
    );
}

#[tokio::test]
async fn a_misspelt_field_spends_no_credits() {
    let cluster = Cluster::start().await;
    let (plot, tenant) = (Plot::buy(&cluster).await, guest_with(&cluster, 100).await);
    assert_eq!(code(plot.draw(&plot.owner.api, json!({"price": 5})).await), Code::BadRequest);
    let lease = format!("{}/lease", plot.stall(0).await.0);
    assert_eq!(code(tenant.api.send(&lease, json!({"autorenew": false})).await), Code::BadRequest);
    let grant = json!({"player_id": tenant.id, "amount": 5, "ammount": 50});
    assert_eq!(code(cluster.admin.send("/api/admin/credits/grant", grant).await), Code::BadRequest);
    assert_eq!(balance(&tenant).await, 100);
}
