//! The routes, by subject.

mod accounts;
mod admin;
mod chunks;
mod events;
mod servers;
mod status;
mod worlds;

use super::openapi::Group;

pub(super) fn groups() -> Vec<Group> {
    let group = |tag, credentials: &'static [&'static str], routes| Group { tag, credentials, routes };
    vec![
        group("Accounts", &[], accounts::open_routes()),
        group("Accounts", &["player"], accounts::player_routes()),
        group("Worlds", &[], worlds::open_routes()),
        group("Worlds", &["player"], worlds::player_routes()),
        group("Chunks", &["player", "server", "admin"], chunks::routes()),
        group("Servers", &["server", "admin"], servers::server_routes().merge(events::routes())),
        group("Nodes", &["server", "admin"], servers::node_routes()),
        group("Admin", &["admin"], admin::routes()),
        group("Status", &[], status::open_routes()),
        group("Status", &["admin"], status::admin_routes()),
    ]
}
