//! Who may call each route.
//!
//! A row has an outcome for nobody, a wrong token, a guest, a stranger, a member, the owner, the server key and the
//! admin key, in that order. Each caller goes down the rows in turn, so those that end things come last.
//! Issued keys have no column: one whose scope fits gets the server key's outcome, and any other nobody's.
//!
//! | Outcome | Meaning |
//! |---|---|
//! | `y` | It is done |
//! | `p` | It is done if the zone is public, and refused if it is private |
//! | `c` | They are let in, and then the state of their account stands in the way |
//! | `-` | It is refused |

use hexshard_world::Block;
use serde_json::json;

use super::Scene;
use crate::harness::*;
use crate::land::PASSWORD;

pub(super) struct Row {
    pub(super) outcomes: &'static str,
    pub(super) route: String,
    pub(super) body: Vec<u8>,
}

macro_rules! rows {
    ($($outcomes:literal $route:literal $({$($json:tt)*})? $(($file:expr))?,)*) => {
        vec![$(Row { outcomes: $outcomes, route: format!($route), body: rows!(@body $({$($json)*})? $(($file))?) }),*]
    };
    (@body) => { Vec::new() };
    (@body ($file:expr)) => { $file.into() };
    (@body $json:tt) => { json!($json).to_string().into() };
}

pub(super) fn table(scene: &Scene) -> Vec<Row> {
    let Scene {
        zones: [zone, gift, spent],
        sub_zones: [rented, vacant, spare],
        archive,
        group,
        webhook,
        asset,
        role,
        rollback,
        ..
    } = scene;
    let (visitor, walker, server, node) = (scene.visitor.id, scene.walker.id, scene.server.id, scene.node.id);
    let (key, [retried, returned]) = (scene.keys[0].key.id, scene.dead_letters);
    let art = crate::game::files::file_of("art").id;
    rows! {
        "yyyyyyyy" "GET /healthz",
        "yyyyyyyy" "GET /readyz",
        "yyyyyyyy" "GET /openapi.json",
        "yyyyyyyy" "GET /.well-known/jwks.json",
        "-------y" "GET /metrics",
        "yyyyyyyy" "GET /api/games",
        "yyyyyyyy" "GET /api/game",
        "yyyyyyyy" "GET /api/game/models/truck",
        "yyyyyyyy" "GET /api/game/files/{art}",
        "-------y" "POST /api/admin/game/files/missing" {"ids": [art]},
        "-------y" "PUT /api/admin/game/files/{art}" ("art"),
        "yyyyyyyy" "GET /api/worlds/w1/marks",
        "yyyyyyyy" "GET /api/worlds/w1/leaderboards",
        "yyyyyyyy" "GET /api/worlds/w1/leaderboards/kills",
        "yyyyyyyy" "GET /api/worlds/w1/leaderboards/kills/players/{walker}",
        "-------y" "DELETE /api/admin/worlds/w1/leaderboards/kills/players/{walker}",
        "-------y" "DELETE /api/admin/worlds/w1/leaderboards/kills",
        "yyyyyyyy" "GET /api/tiers",
        "yyyyyyyy" "GET /api/worlds",
        "yyyyyyyy" "GET /api/worlds/w1",
        "yyyyyyyy" "GET /api/worlds/w1/hexes",
        "yyyyyyyy" "GET /api/worlds/w1/locate?x=0&z=0",
        "yyyyyyyy" "GET /api/worlds/w1/horizon/4/0/-1",
        "yyyyyyyy" "POST /api/auth/guest",
        "yyyyyyyy" "POST /api/auth/register" {"name": "Newcomer", "password": PASSWORD},
        "yyyyyyyy" "POST /api/auth/login" {"name": "Newcomer", "password": PASSWORD},
        "cccccccc" "POST /api/auth/oidc" {"token": "from no issuer"},
        "yyyyyyyy" "POST /api/auth/refresh" {"refresh_token": scene.walker.login.refresh_token},
        "yyyyyyyy" "POST /api/auth/logout" {"refresh_token": "one that has ended"},

        "--yyyy--" "GET /api/me",
        "--yyyy--" "GET /api/me/statement",
        "--yyyy--" "GET /api/me/leases",
        "--yyyy--" "GET /api/me/notices",
        "--yyyy--" "GET /api/me/archives",
        "--yyyy--" "GET /api/me/export",
        "----y---" "GET /api/archives/{archive}",
        "---yyy--" "POST /api/credits/transfer" {"to": visitor, "amount": 1},
        "--yyyy--" "GET /api/players?name=Visitor",
        "--yyyy--" "GET /api/friends",
        "--yyyy--" "PUT /api/friends/{visitor}",
        "--yyyy--" "DELETE /api/friends/{visitor}",
        "--yyyy--" "GET /api/me/blocks",
        "--yyyy--" "PUT /api/me/blocks/{visitor}",
        "--yyyy--" "DELETE /api/me/blocks/{visitor}",
        "--yyyy--" "GET /api/groups",
        "--yyyy--" "POST /api/groups" {"name": "Friends"},
        "----yy--" "POST /api/groups/{group}/join",
        "----yy--" "POST /api/groups/{group}/invites" {"player": visitor},
        "-----y--" "DELETE /api/groups/{group}/members/{visitor}",

        "--yyyy--" "GET /api/join",
        "--yyyy--" "GET /api/worlds/w1/join",
        "--yyyy--" "GET /api/zones/{HOME}/join",
        "--ppyy--" "GET /api/zones/{zone}/join",
        "--yyyyyy" "GET /api/zones/{HOME}/blocks?chunk_x=0&chunk_y=2&chunk_z=0",
        "--ppyyyy" "GET /api/zones/{zone}/blocks?chunk_x=0&chunk_y=0&chunk_z=0",
        "--ppyyyy" "POST /api/zones/{zone}/chunks" {"chunks": [[0, 0, 0]]},

        "y-yyyyyy" "GET /api/zones",
        "--yyyy--" "POST /api/zones" {"name": "Mine", "size_tier": "plot", "coord_x": 9, "coord_y": 9},
        "p-ppyyyy" "GET /api/zones/{zone}",
        "-----y-y" "PATCH /api/zones/{zone}" {"name": "Renamed"},
        "------yy" "POST /api/zones/{zone}/events" {"event": {"weather": "rain"}},
        "--ppyy-y" "GET /api/zones/{zone}/players",
        "--ppyy-y" "GET /api/zones/{zone}/roles",
        "-----y-y" "POST /api/zones/{zone}/roles" {"name": "Mason", "permissions": ["build"]},
        "-----y-y" "PATCH /api/zones/{zone}/roles/{role}" {"name": "Host"},
        "-----y-y" "DELETE /api/zones/{zone}/roles/{role}",
        "-----y-y" "GET /api/zones/{zone}/placer?x=9&y=0&z=0",
        "-----y-y" "POST /api/zones/{zone}/rollback" {"player_id": visitor},
        "-----y-y" "GET /api/zones/{zone}/rollback?player_id={visitor}",
        "-----y-y" "GET /api/zones/{zone}/rollbacks",
        "-----y-y" "POST /api/zones/{zone}/rollbacks/{rollback}/undo",
        "-----y-y" "POST /api/zones/{zone}/kick" {"player_id": visitor},
        "-----y-y" "GET /api/zones/{zone}/members",
        "-----y-y" "PUT /api/zones/{zone}/members/{visitor}" {"roles": ["builder"]},
        "-----y-y" "DELETE /api/zones/{zone}/members/{visitor}",
        "-----y-y" "GET /api/zones/{zone}/invites",
        "-----y-y" "PUT /api/zones/{zone}/invites/{visitor}",
        "-----y-y" "DELETE /api/zones/{zone}/invites/{visitor}",
        "-----y-y" "GET /api/zones/{zone}/mutes",
        "-----y-y" "PUT /api/zones/{zone}/mutes/{visitor}",
        "-----y-y" "DELETE /api/zones/{zone}/mutes/{visitor}",
        "-----y-y" "GET /api/zones/{zone}/bans",
        "-----y-y" "PUT /api/zones/{zone}/bans/{visitor}",
        "-----y-y" "DELETE /api/zones/{zone}/bans/{visitor}",

        "--ppyyyy" "GET /api/zones/{zone}/assets",
        "--ppyyyy" "GET /api/zones/{zone}/assets/{asset}",
        "-----y-y" "POST /api/zones/{zone}/assets" ("more content"),
        "-----y-y" "DELETE /api/zones/{zone}/assets/{asset}",
        "-----y-y" "POST /api/zones/{zone}/import" (vox([([0, 0, 0], Block::GOLD)])),
        "-----y-y" "GET /api/zones/{zone}/export",
        "-------y" "POST /api/zones/{HOME}/import" (vox([([0, 0, 0], Block::GOLD)])),
        "-------y" "POST /api/admin/worlds/w1/import?at=0,40,0" (vox([([0, 0, 0], Block::GOLD)])),
        "-------y" "GET /api/zones/{HOME}/export",

        "p-ppyyyy" "GET /api/zones/{zone}/sub-zones",
        "p-ppyyyy" "GET /api/sub-zones/{rented}",
        "-----y-y" "POST /api/zones/{zone}/sub-zones"
            {"name": "Shop", "min": [9, 9, 9], "max": [9, 9, 9], "rent": 1, "period": "weekly"},
        "-----y-y" "PATCH /api/sub-zones/{spare}" {"rent": 2},
        "-----y-y" "DELETE /api/sub-zones/{spare}",
        "--ppyy--" "POST /api/sub-zones/{vacant}/lease",
        "----yy-y" "PATCH /api/sub-zones/{rented}/lease" {"auto_renew": false},
        "----y---" "POST /api/sub-zones/{rented}/lease/pay",
        "-----y-y" "POST /api/zones/{gift}/transfer" {"player_id": visitor},
        "-----y-y" "DELETE /api/zones/{spent}",

        "-------y" "POST /api/admin/worlds" {"name": "Second"},
        "-------y" "PATCH /api/admin/worlds/w1" {"free_travel": true},
        "-------y" "POST /api/admin/worlds/w3/reset" {},
        "-------y" "DELETE /api/admin/worlds/w3",
        "-------y" "POST /api/admin/zones/{HOME}/blocks" {"blocks": [{"x": 0, "y": 40, "z": 0, "type": 1}]},
        "-------y" "GET /api/admin/game/dead-letters",
        "-------y" "POST /api/admin/game/dead-letters/{retried}/retry",
        "-------y" "POST /api/admin/game/dead-letters/{returned}/return",
        "-------y" "PUT /api/admin/game" (json!(crate::game::bundle()).to_string()),
        "-------y" "GET /api/admin/game/faults",
        "-------y" "GET /api/admin/worlds/w1/values",
        "-------y" "GET /api/admin/servers",
        "-------y" "GET /api/admin/nodes",
        "-------y" "POST /api/admin/nodes/alpha/drain",
        "-------y" "GET /api/admin/log",
        "-------y" "POST /api/admin/server-keys" {"name": "Arena", "scope": {"zone": zone}},
        "-------y" "GET /api/admin/server-keys",
        "-------y" "DELETE /api/admin/server-keys/{key}",
        "-------y" "GET /api/admin/signing-keys",
        "-------y" "POST /api/admin/signing-keys/rotate",
        "-------y" "POST /api/admin/webhooks" {"url": scene.receiver.url, "topics": ["nothing"]},
        "-------y" "GET /api/admin/webhooks",
        "-------y" "POST {webhook}/test",
        "-------y" "POST {webhook}/retry",
        "-------y" "POST {webhook}/skip",
        "-------y" "GET {webhook}/deliveries",
        "-------y" "DELETE {webhook}",
        "-------y" "GET /api/admin/ledger",
        "-------y" "POST /api/admin/credits/grant" {"player_id": visitor, "amount": 5},
        "-------y" "POST /api/admin/credits/top-up" {"player_id": visitor, "amount": 5, "reference": "sale"},
        "-------y" "POST /api/admin/credits/refund" {"top_up": "sale", "reference": "refund"},
        "-------y" "GET /api/admin/rent/runs",
        "-------y" "POST /api/admin/rent/run",
        "-------y" "GET /api/admin/players",
        "-------y" "GET /api/admin/players/{walker}",
        "-------y" "POST /api/admin/players/{walker}/grant" {"item": 1, "count": 1},
        "-------y" "POST /api/admin/players/{walker}/teleport" {"world_id": "w1", "x": 0, "z": 0},
        "-------y" "POST /api/admin/players/{walker}/mute",
        "-------y" "POST /api/admin/players/{walker}/unmute",
        "-------y" "POST /api/admin/players/{walker}/kick",
        "-------y" "POST /api/admin/players/{walker}/ban",
        "-------y" "POST /api/admin/players/{walker}/unban",

        "------yy" "GET /api/game/bundle",
        "------yy" "POST /api/zones/servers/report" {"revision": 1, "hook": "join", "file": "a", "line": 1, "message": "no"},
        "------yy" "GET /api/events?server_id={server}",
        "------yy" "POST /api/zones/servers/register"
            {"zone_id": hex(0, 1), "host": "127.0.0.1", "port": 9, "max_players": 9, "instance": "reserved"},
        "------yy" "POST /api/zones/servers/heartbeat" {"server_id": server, "player_count": 1},
        "------yy" "POST /api/zones/servers/load" {"server_id": server},
        "------yy" "POST /api/zones/servers/redeem"
            {"server_id": server, "visit_token": scene.visit_token, "attempt": "first"},
        "------yy" "POST /api/zones/servers/commit"
            {"server_id": server, "epoch": scene.server.epoch, "sequence": 1, "actions": []},
        "------yy" "POST /api/zones/servers/sync" {"server_id": server, "held": [], "log_after": 0},
        "------yy" "POST /api/zones/servers/wake" {"server_id": server, "zone_id": EAST},
        "------yy" "POST /api/zones/servers/reserve" {"server_id": server, "zone_id": EAST, "players": [walker]},
        "------yy" "POST /api/zones/servers/unreserve" {"server_id": server, "zone_id": EAST, "players": [walker]},
        "------yy" "POST /api/zones/servers/claim" {"zone_id": "w2_0_0"},
        "------yy" "POST /api/zones/servers/abandon" {"zone_id": "w2_0_0", "claim_id": "", "reason": ""},
        "------yy" "POST /api/zones/servers/attach" {"instance": "reserved"},
        "------yy" "POST /api/zones/servers/cells" {"server_id": server},
        "------yy" "POST /api/zones/servers/admit" {"platform": "roblox", "user_id": "1", "world_id": "w1"},
        "------yy" "POST /api/zones/servers/handoff" {"server_id": server, "direction": 3, "travellers": [
            {"player": {"player_id": walker, "epoch": 0}, "avatar": {"position": [-224, 32, 0]}},
        ]},
        "------yy" "POST /api/zones/servers/broadcast" {"server_id": server, "to": "world", "message": {"game": 1}},
        "------yy" "POST /api/zones/servers/batch" {"calls": []},
        "-------y" "POST /api/admin/servers/{server}/drain",
        "------yy" "POST /api/zones/servers/deregister" {"server_id": server},
        "------yy" "POST /api/nodes/register" {"name": "beta", "url": "ws://127.0.0.1:9"},
        "------yy" "POST /api/nodes/heartbeat"
            {"node_id": node, "draining": false, "servers": [], "load": hexshard_protocol::api::NodeLoad::default()},
        "------yy" "POST /api/nodes/deregister" {"node_id": node},

        "---yyy--" "POST /api/me/password" {"current_password": PASSWORD, "new_password": PASSWORD},
        "---yyy--" "POST /api/me/logout",
        "--yccc--" "POST /api/me/upgrade" {"password": PASSWORD},
        "--cccc--" "DELETE /api/me",
    }
}
