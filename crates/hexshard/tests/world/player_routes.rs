//! The Rust client's typed calls, against a real control.

use hexshard_client::Account;
use hexshard_protocol::api::{
    Credits, FriendStatus, LeaseChange, LeaseRequest, NewRole, NewSubZone, NewZone, Period, Permission,
    RoleEdit, SubZoneChange, Visibility, ZoneList, ZonePlayer, ZoneSearch,
};
use hexshard_protocol::{ArchiveId, Code, PlayerId};
use hexshard_testbed::Cluster;
use hexshard_world::{Block, BlockPos};
use serde_json::json;

use crate::scene::*;

fn ids(players: Vec<ZonePlayer>) -> Vec<PlayerId> {
    players.into_iter().map(|player| player.person.player_id).collect()
}

#[tokio::test]
async fn a_guest_gets_a_password_pays_once_for_each_key_and_deletes_the_account() {
    let cluster = Cluster::serve(setup()).await;
    let (ann, bob) = (cluster.account("Guest").await, cluster.account("Bob").await);
    cluster.admin.grant_credits(ann.player_id(), 50).await;
    assert_eq!(refusal(ann.pay(bob.player_id(), 7).await), Code::GuestAccount);
    ann.upgrade(Some("Ann"), PASSWORD).await.unwrap();
    assert_eq!(bob.find_player("ann").await.unwrap().player_id, ann.player_id());

    let payer = ann.with_retry_key("lunch");
    let line = payer.pay(bob.player_id(), 7).await.unwrap();
    assert_eq!(payer.pay(bob.player_id(), 7).await.unwrap(), line);
    let statement = ann.statement(1).await.unwrap();
    assert_eq!((statement.credits, &statement.lines[0], line.amount), (Credits(43), &line, -7));
    assert_eq!(ann.export_data().await.unwrap()["credits"], 43);

    assert_eq!(ann.befriend(bob.player_id()).await.unwrap().status, FriendStatus::Sent);
    assert_eq!(bob.friends().await.unwrap()[0].status, FriendStatus::Received);
    bob.unfriend(ann.player_id()).await.unwrap();
    assert_eq!(ann.friends().await.unwrap(), []);

    let elsewhere = Account::log_in(&cluster.api, "Ann", PASSWORD).await.unwrap();
    ann.change_password(PASSWORD, "another long password").await.unwrap();
    assert_eq!((ann.me().await.unwrap().credits, refusal(elsewhere.me().await)), (43, Code::Unauthorized));
    ann.log_out_everywhere().await.unwrap();
    assert_eq!(refusal(ann.me().await), Code::Unauthorized);
    Account::log_in(&cluster.api, "Ann", "another long password").await.unwrap().delete().await.unwrap();
    assert_eq!(refusal(bob.find_player("Ann").await), Code::NotFound);
}

#[tokio::test]
async fn an_owner_buys_a_zone_staffs_it_and_gives_it_away() {
    // So that lists take several pages.
    let cluster = Cluster::serve(setup().with("page_size", 2)).await;
    let (ann, bob) = (cluster.account("Ann").await, cluster.account("Bob").await);
    let tier = cluster.api.tiers().await.unwrap().remove(0);
    let (name, visibility) = ("Fish & chips".to_owned(), Some(Visibility::InviteOnly));
    let new = NewZone { name, size_tier: tier.name, visibility, ..NewZone::default() };
    assert_eq!(refusal(ann.buy_zone(&new).await), Code::InsufficientCredits);
    cluster.admin.grant_credits(ann.player_id(), tier.price.into()).await;
    let id = ann.buy_zone(&new).await.unwrap().id;
    let (zone, guest) = (ann.zone(id), bob.player_id());

    let search = ZoneSearch { search: Some("h & c".into()), ..ZoneSearch::default() };
    let found = |list: ZoneList| list.zones.iter().map(|zone| zone.id).collect::<Vec<_>>();
    assert_eq!(found(cluster.api.zones(&search, 1).await.unwrap()), []);
    zone.invite(guest).await.unwrap();
    assert_eq!(found(bob.zones(&search, 1).await.unwrap()), [id]);
    assert_eq!(ids(zone.invites().await.unwrap()), [guest]);
    assert!(!zone.uninvite(guest).await.unwrap().invited);

    let new = NewRole { name: "Host".into(), permissions: [Permission::Invite].into() };
    let role = zone.create_role(&new).await.unwrap();
    let edit = RoleEdit { permissions: Some([Permission::Moderate].into()), ..RoleEdit::default() };
    let role = zone.edit_role(&role.id, &edit).await.unwrap();
    assert_eq!(zone.roles().await.unwrap()[4..], *std::slice::from_ref(&role));
    zone.set_member(guest, &[&role.id]).await.unwrap();
    assert_eq!(ids(zone.members().await.unwrap()), [guest]);
    assert_eq!(bob.zone(id).get().await.unwrap().access.permissions, role.permissions);
    for no_role in ["..", "../members/p2", "admin?"] {
        assert_eq!(refusal(zone.delete_role(no_role).await), Code::NotFound);
    }
    zone.delete_role(&role.id).await.unwrap();
    assert!(!bob.zone(id).get().await.unwrap().access.rights.can_moderate);

    assert_eq!(zone.transfer(guest).await.unwrap().owner_id, guest);
    bob.zone(id).archive().await.unwrap();
    assert_eq!(refusal(bob.zone(id).get().await), Code::NotFound);
}

#[tokio::test]
async fn a_moderator_finds_a_vandal_undoes_their_work_and_puts_them_out() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, id) = owned_zone(&cluster, json!({ "everyone_builds": true })).await;
    let (zone, vandal) = (owner.zone(id), cluster.player("Bob", id).await);
    let cell = vandal.cell(0, 4, 0);
    accepted(vandal.place(cell, Block::GOLD)).await;
    assert_eq!(zone.placer(cell).await.unwrap().placer.unwrap().name, "Bob");
    assert_eq!(zone.preview_rollback(vandal.id(), None).await.unwrap().changed, 1);
    assert_eq!(zone.roll_back(vandal.id(), None).await.unwrap().changed, 1);
    vandal.sees_block(cell, Block::AIR).await;
    let rollback = zone.rollbacks().await.unwrap().remove(0);
    assert_eq!(zone.undo_rollback(rollback.id).await.unwrap().changed, 1);
    vandal.sees_block(cell, Block::GOLD).await;

    zone.mute(vandal.id()).await.unwrap();
    assert_eq!(ids(zone.mutes().await.unwrap()), [vandal.id()]);
    assert!(zone.players().await.unwrap()[0].muted);
    assert!(!zone.unmute(vandal.id()).await.unwrap().muted);
    zone.kick(vandal.id(), Some("go home")).await.unwrap();
    assert!(vandal.closed().await.to_string().contains("go home"));
    zone.ban(vandal.id(), None).await.unwrap();
    assert_eq!(ids(zone.bans().await.unwrap()), [vandal.id()]);
    assert!(!zone.unban(vandal.id()).await.unwrap().banned);
}

#[tokio::test]
async fn land_is_drawn_let_and_listed() {
    let cluster = Cluster::serve(setup()).await;
    let ((owner, id), tenant) = (owned_zone(&cluster, json!({})).await, cluster.account("Ann").await);
    let (min, max) = (BlockPos::new(0, 0, 0), BlockPos::new(3, 3, 3));
    let new = NewSubZone { name: "Stall".into(), min, max, rent: 10.into(), period: Period::Weekly };
    let spare = owner.zone(id).create_sub_zone(&new).await.unwrap();
    owner.sub_zone(spare.id).delete().await.unwrap();
    let stall = owner.zone(id).create_sub_zone(&new).await.unwrap().id;
    let dearer = SubZoneChange { rent: Some(40.into()), ..SubZoneChange::default() };
    let offer = owner.sub_zone(stall).change(&dearer).await.unwrap();
    assert_eq!(tenant.zone(id).sub_zones().await.unwrap(), [offer]);

    cluster.admin.grant_credits(tenant.player_id(), 40).await;
    let leased = tenant.sub_zone(stall).lease(&LeaseRequest::default()).await.unwrap();
    assert_eq!(owner.sub_zone(stall).get().await.unwrap(), leased);
    assert_eq!(tenant.sub_zone(stall).pay_arrears().await.unwrap(), leased);
    assert_eq!(tenant.leases().await.unwrap(), [leased.lease.unwrap()]);
    assert_eq!(owner.me().await.unwrap().credits, 38);
    owner
        .sub_zone(stall)
        .change_lease(&LeaseChange { auto_renew: Some(false), builders: None })
        .await
        .unwrap();
    assert_eq!(tenant.notices().await.unwrap()[0].sub_zone_id, stall);
    assert_eq!(tenant.archives().await.unwrap(), []);
    assert_eq!(refusal(tenant.download_archive(ArchiveId(1)).await), Code::NotFound);
}

#[tokio::test]
async fn files_go_into_a_zone_and_come_out() {
    let cluster = Cluster::serve(setup()).await;
    let (owner, id) = owned_zone(&cluster, json!({ "everyone_builds": true })).await;
    let (zone, ann) = (owner.zone(id), cluster.player("Ann", id).await);
    let (cell, copy, red) = (ann.cell(0, 4, 0), ann.cell(3, 5, 1), Block::of_colour(0xff_0000));
    accepted(ann.place(cell, red)).await;
    let imported = zone.import(zone.export().await.unwrap(), copy).await.unwrap();
    assert_eq!((imported.min, imported.block_count), (copy, 2));
    ann.sees_block(copy, red).await;

    let asset = zone.upload_asset(Some("notes & plans"), "some text").await.unwrap();
    assert_eq!(asset.name.as_deref(), Some("notes & plans"));
    assert_eq!(ann.account.zone(id).download_asset(&asset.id).await.unwrap(), "some text");
    let unnamed = zone.upload_asset(None, "other text").await.unwrap();
    zone.delete_asset(&asset.id).await.unwrap();
    assert_eq!(zone.assets().await.unwrap(), [unnamed]);
}
