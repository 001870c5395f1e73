//! The routes, by subject.

mod accounts;
mod admin;
mod admin_worlds;
mod assets;
mod batch;
mod builds;
mod chat;
mod chunks;
mod credits;
mod events;
mod friends;
mod game;
mod game_files;
mod keys;
mod land;
mod leaderboards;
mod me;
mod members;
mod moderation;
mod outside;
mod rollbacks;
mod servers;
mod status;
mod webhooks;
mod worlds;
mod zones;

use super::openapi::{Group, Routes};

pub(super) fn groups() -> Vec<Group> {
    let group = |tag, credentials: &'static [&'static str], routes: fn() -> Routes| Group {
        tag,
        credentials,
        routes,
    };
    vec![
        group("Accounts", &[], accounts::open_routes),
        group("Accounts", &["player"], accounts::player_routes),
        group("Accounts", &["player"], me::routes),
        group("Credits", &["player"], credits::player_routes),
        group("Credits", &["admin"], credits::admin_routes),
        group("Land", &[], land::open_routes),
        group("Land", &["player", "admin"], land::manager_routes),
        group("Land", &["player"], land::player_routes),
        group("Land", &["admin"], land::admin_routes),
        group("Worlds", &[], worlds::open_routes),
        group("Worlds", &["player"], worlds::player_routes),
        group("Game", &[], || game::open_routes().merge(game_files::open_routes())),
        group("Game", &["server", "admin"], game::server_routes),
        group("Game", &["admin"], || game::admin_routes().merge(game_files::admin_routes())),
        group("Zones", &[], zones::open_routes),
        group("Zones", &["player"], zones::player_routes),
        group("Zones", &["player", "admin"], zones::staff_routes),
        group("Zones", &["server", "admin"], zones::server_routes),
        group("Members", &["player", "admin"], || members::routes().merge(moderation::routes())),
        group("Friends", &["player"], friends::routes),
        group("Chat", &["player"], chat::routes),
        group("Leaderboards", &[], leaderboards::open_routes),
        group("Leaderboards", &["admin"], leaderboards::admin_routes),
        group("Webhooks", &["admin"], webhooks::routes),
        group("Chunks", &["player", "server", "admin"], chunks::routes),
        group("Assets", &["player", "server", "admin"], assets::reading_routes),
        group("Assets", &["player", "admin"], assets::writing_routes),
        group("Builds", &["player", "admin"], builds::routes),
        group("Builds", &["admin"], builds::admin_routes),
        group("Servers", &["server", "admin"], || servers::server_routes().merge(events::routes())),
        group("Servers", &["server", "admin"], || outside::server_routes().merge(batch::routes())),
        group("Nodes", &["server", "admin"], servers::node_routes),
        group("Admin", &["admin"], || admin_worlds::routes().merge(admin::routes()).merge(keys::routes())),
        group("Admin", &["admin"], outside::admin_routes),
        group("Status", &[], status::open_routes),
        group("Status", &["admin"], status::admin_routes),
    ]
}
