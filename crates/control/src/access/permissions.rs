//! The roles that every zone has.

pub(crate) use hexshard_protocol::api::{Permission, Permissions, Role};

pub(crate) fn built_in_roles() -> impl Iterator<Item = Role> {
    let roles: [(&str, &[Permission]); 4] = [
        ("admin", &Permission::ALL),
        ("moderator", &[Permission::Invite, Permission::Moderate]),
        ("builder", &[Permission::Build]),
        ("visitor", &[]),
    ];
    roles.into_iter().map(|(name, permissions)| Role {
        id: name.into(),
        name: name.into(),
        built_in: true,
        permissions: permissions.iter().copied().collect(),
    })
}
