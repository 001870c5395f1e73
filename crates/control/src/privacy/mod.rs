//! All that is stored about a player: handing it over, and deleting it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use hexshard_protocol::api::{
    Account, Archive, Channel, ChatGroups, ControlEvent, Credits, Lease, Mail, Notice, StatementLine,
    TransactionKind,
};
use hexshard_protocol::{Code, Inventory, ItemId, OwnedZoneId, PlayerId, PlayerState, Uniques, WorldId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::{self, LastPlace};
use crate::accounts;
use crate::chat::{blocks, groups};
use crate::context::Context;
use crate::credits::wallet;
use crate::inventories::{self, ScopedInventory};
use crate::leaderboards;
use crate::ledger::{self, Payment};
use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::durable::keys::Identity;
use crate::store::durable::{InventoryScope, OwnedZoneRow, Party, ReadTx, RelationRow, Span, Tx, ZoneFilter};
use crate::store::live::Moves;
use crate::system::clock::Time;

const EXPORTED: Span = Span { offset: 0, limit: 10_000 };
const ONE: Span = Span { offset: 0, limit: 1 };

/// Each list has its newest 10,000. The paged routes have any more.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct AccountExport {
    player_id: PlayerId,
    name: String,
    guest: bool,
    /// Null unless an OIDC issuer or a platform vouches for the account.
    identity: Option<Identity>,
    created_at: DateTime<Utc>,
    muted: bool,
    banned: bool,
    state: Option<PlayerState>,
    /// In each world that the player has left.
    places: Vec<LastPlace>,
    /// The one in use.
    inventory: Inventory,
    inventories: Vec<ScopedInventory>,
    /// Item id to count: grants and returned cargo, which go into that bag when the player next plays.
    #[schema(value_type = BTreeMap<String, u64>)]
    items_in_mail: BTreeMap<ItemId, i64>,
    /// Those of `items_in_mail` that have data of their own.
    uniques_in_mail: Uniques,
    credits: Credits,
    statement: Vec<StatementLine>,
    zones: Vec<ExportedZone>,
    memberships: Vec<ExportedTie>,
    /// Those whom the player has asked to be friends.
    friends: Vec<PlayerId>,
    /// Running or not.
    leases: Vec<Lease>,
    notices: Vec<Notice>,
    archives: Vec<Archive>,
    /// Those whom the player has blocked.
    blocks: Vec<PlayerId>,
    chat_groups: ChatGroups,
    /// What they have said in channels, which is kept for five minutes.
    chat_lines: Vec<ExportedLine>,
    scores: Vec<ExportedScore>,
}

#[derive(Debug, Serialize, ToSchema)]
struct ExportedLine {
    channel: Channel,
    text: String,
}

#[derive(Debug, Serialize, ToSchema)]
struct ExportedScore {
    world_id: WorldId,
    board: String,
    score: i64,
}

#[derive(Debug, Serialize, ToSchema)]
struct ExportedZone {
    id: OwnedZoneId,
    name: String,
    description: String,
    size_tier: String,
    created_at: DateTime<Utc>,
}

/// What a zone records about the player.
#[derive(Debug, Serialize, ToSchema)]
struct ExportedTie {
    zone_id: OwnedZoneId,
    /// Null unless they are a member.
    roles: Option<Vec<String>>,
    invited: bool,
    muted: bool,
    /// The reason for a ban.
    ban: Option<String>,
}

pub(crate) async fn export(cx: &Context, id: PlayerId) -> ServiceResult<AccountExport> {
    let mut tx = cx.durable.snapshot().await?;
    let player = accounts::logged_in(&mut *tx, id).await?;
    let mut memberships = Vec::new();
    for zone_id in tx.related_zones(id, EXPORTED.limit).await? {
        let tie = |RelationRow { roles, invited, muted, ban, .. }| ExportedTie {
            zone_id,
            roles,
            invited,
            muted,
            ban,
        };
        memberships.extend(tx.relations(zone_id, &[id]).await?.into_iter().map(tie));
    }
    let zone = |OwnedZoneRow { id, name, description, tier, created_at, .. }| ExportedZone {
        id,
        name,
        description,
        size_tier: tier,
        created_at: created_at.into(),
    };
    let friends = tx.friends(id, EXPORTED).await?.0.into_iter().filter(|other| other.was_asked);
    let (items_in_mail, uniques_in_mail) = grants(&mut *tx, player.scope, id).await?;
    let (inventory, inventories) = inventories::describe(tx.inventory_rows(&[id]).await?, &player);
    let lines = tx.lines_of(id, EXPORTED.limit).await?.into_iter();
    let scores = tx.scores_of(id).await?.into_iter();
    Ok(AccountExport {
        player_id: id,
        name: player.name,
        guest: player.guest,
        identity: tx.identity_of(id).await?,
        created_at: player.created_at.into(),
        muted: player.muted,
        banned: player.banned,
        state: tx.states(&[id]).await?.pop().map(|(_, state)| state),
        places: access::last_places(&mut *tx, id).await?,
        inventory,
        inventories,
        items_in_mail,
        uniques_in_mail,
        credits: ledger::balance(&mut *tx, id).await?,
        statement: wallet::lines(&mut *tx, id, EXPORTED).await?.0,
        zones: tx.find_zones(&owned_by(id), EXPORTED).await?.0.into_iter().map(zone).collect(),
        memberships,
        friends: friends.map(|other| other.player).collect(),
        leases: tx.leases_of(id, true, EXPORTED).await?.0.into_iter().map(Lease::from).collect(),
        notices: tx.notices(id, EXPORTED).await?.0,
        archives: tx.archives(id, EXPORTED).await?.0,
        blocks: blocks::blocked_by(&mut *tx, id).await?,
        chat_groups: groups::groups_and_invitations(&mut *tx, id).await?,
        chat_lines: lines.map(|line| ExportedLine { channel: line.channel, text: line.text }).collect(),
        scores: scores
            .map(|row| ExportedScore { world_id: row.world, board: row.board, score: row.score })
            .collect(),
    })
}

/// What the account still holds goes to the platform, so the ledger stays balanced.
pub(crate) async fn delete(cx: &Context, id: PlayerId, now: Time) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    // The ban would go with the account, and whoever vouches for the player would make them a clean one.
    let player = accounts::in_good_standing(&mut *tx, id).await?;
    if let Some(zone) = tx.find_zones(&owned_by(id), ONE).await?.0.first() {
        return refuse(
            Code::OwnsZones,
            format!("you own {} ({}): transfer or archive it first", zone.name, zone.id),
        );
    }
    if let Some(lease) = tx.leases_of(id, false, ONE).await?.0.first() {
        let (name, sub_zone) = (&lease.name, lease.sub_zone);
        return refuse(Code::HoldsLeases, format!("you lease {name} ({sub_zone}): let the lease end first"));
    }
    let left = ledger::balance(&mut *tx, id).await?;
    let forfeit = Payment::new(TransactionKind::Forfeit, Account::Player(id), Account::Platform, left);
    ledger::post(&mut *tx, forfeit, now).await?;
    withdraw_items(&mut *tx, id).await?;
    tx.forget_relations(id).await?;
    groups::leave_all(&mut *tx, id).await?;
    leaderboards::forget_player(&mut *tx, id).await?;
    access::forget_places(&mut *tx, id).await?;
    tx.remove_player(id).await?;
    let mut holder = None;
    if let Some(server) = player.holder
        && let Some(mut server) = tx.server(server).await?
    {
        server.let_go();
        tx.put_server(&server).await?;
        holder = Some(server);
    }
    tx.commit().await?;

    if let Some(server) = holder {
        cx.live.put_server(&server, &Moves { arrived: Vec::new(), left: vec![id] }, now).await?;
        cx.tell(&server, ControlEvent::Changed { server_id: server.id }).await?;
    }
    Ok(())
}

fn owned_by(player: PlayerId) -> ZoneFilter {
    ZoneFilter { sees_all: true, owner: Some(player), ..ZoneFilter::default() }
}

/// All that waits in the mail for one of the player's bags.
async fn grants(
    tx: &mut dyn ReadTx,
    scope: InventoryScope,
    player: PlayerId,
) -> Stored<(BTreeMap<ItemId, i64>, Uniques)> {
    let (mut items, mut all_uniques) = (BTreeMap::new(), Vec::new());
    for letter in tx.mail_in(scope, &[Party::Player(player)]).await? {
        if let Mail::Grant { item, count, uniques } = letter.mail {
            *items.entry(item).or_default() += i64::from(count);
            all_uniques.extend(uniques);
        }
    }
    Ok((items, all_uniques.into()))
}

/// Takes the bags and any waiting grants off the totals, so that the audit misses nothing.
async fn withdraw_items(tx: &mut dyn Tx, player: PlayerId) -> Stored<()> {
    for row in tx.inventory_rows(&[player]).await? {
        tx.issue_items(row.scope.game, &Vec::from_iter(inventories::counts(&row.inventory.items, -1)))
            .await?;
    }
    for scope in tx.mail_scopes(Party::Player(player)).await? {
        let waiting = grants(tx, scope, player).await?.0.into_iter().map(|(item, count)| (item, -count));
        tx.issue_items(scope.game, &Vec::from_iter(waiting)).await?;
    }
    Ok(())
}
