//! A zone's own roles. Nobody makes, changes or removes one that has a permission which they lack.

use hexshard_protocol::api::{NewRole, Pagination, RoleEdit};
use hexshard_protocol::{Code, OwnedZoneId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::permissions::{Permission, Role};
use crate::access::{self, Actor, EffectiveAccess};
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::requests::paging::Page;
use crate::store::durable::{Counter, ReadTx, Tx};
use crate::zones::request::Request;

/// With the built-in ones, they fit on one page.
const MAX_CUSTOM_ROLES: usize = 40;
const NAME_CHARS: usize = 32;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RoleList {
    /// The built-in ones, then the zone's own, oldest first.
    roles: Vec<Role>,
    pagination: Pagination,
}

pub(crate) async fn list(cx: &Context, actor: Actor, id: OwnedZoneId, page: Page) -> ServiceResult<RoleList> {
    let mut tx = cx.durable.snapshot().await?;
    access::see(&mut *tx, actor, id).await?;
    let roles = access::roles(&mut *tx, id).await?;
    Ok(RoleList { pagination: page.of(roles.len() as u64), roles: page.cut(roles).collect() })
}

pub(crate) async fn create(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    new: NewRole,
) -> ServiceResult<Role> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &new).await? {
        return Ok(reply);
    }
    let (_, access) = access::permit(&mut *tx, request.actor, id, Permission::ManageRoles).await?;
    if tx.roles(id).await?.len() >= MAX_CUSTOM_ROLES {
        return refuse(Code::LimitReached, format!("a zone has at most {MAX_CUSTOM_ROLES} roles of its own"));
    }
    let role_id = format!("role{}", tx.take_numbers(Counter::Role, 1).await?);
    let role = Role { id: role_id, name: new.name, built_in: false, permissions: new.permissions };
    let role = save(&mut *tx, id, &access, role).await?;
    request.finish(cx, tx, id, ("create_role", role.name.clone()), role).await
}

pub(crate) async fn edit(
    cx: &Context,
    mut request: Request,
    (id, role): (OwnedZoneId, String),
    edit: RoleEdit,
) -> ServiceResult<Role> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &edit).await? {
        return Ok(reply);
    }
    let (role, access) = changeable(&mut *tx, request.actor, id, &role).await?;
    let (name, permissions) = (edit.name.unwrap_or(role.name), edit.permissions.unwrap_or(role.permissions));
    let role = save(&mut *tx, id, &access, Role { name, permissions, ..role }).await?;
    request.finish(cx, tx, id, ("edit_role", role.name.clone()), role).await
}

pub(crate) async fn remove(
    cx: &Context,
    mut request: Request,
    (id, role): (OwnedZoneId, String),
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &"remove").await? {
        return Ok(reply);
    }
    let (role, _) = changeable(&mut *tx, request.actor, id, &role).await?;
    tx.remove_role(id, &role.id).await?;
    request.finish(cx, tx, id, ("remove_role", role.name), ()).await
}

pub(super) fn find<'a>(roles: &'a [Role], id: &str) -> ServiceResult<&'a Role> {
    let unknown = || not_found("role in this zone with the id", id.chars().take(64).collect::<String>());
    roles.iter().find(|role| role.id == id).ok_or_else(unknown)
}

async fn changeable(
    tx: &mut dyn ReadTx,
    actor: Actor,
    zone: OwnedZoneId,
    id: &str,
) -> ServiceResult<(Role, EffectiveAccess)> {
    let (_, access) = access::permit(tx, actor, zone, Permission::ManageRoles).await?;
    let role = find(&access::roles(tx, zone).await?, id)?.clone();
    if role.built_in {
        return refuse(Code::Forbidden, format!("{} is a built-in role, and cannot be changed", role.name));
    }
    access.require_all(&role.permissions)?;
    Ok((role, access))
}

async fn save(
    tx: &mut dyn Tx,
    zone: OwnedZoneId,
    access: &EffectiveAccess,
    role: Role,
) -> ServiceResult<Role> {
    access.require_all(&role.permissions)?;
    let role = Role { name: names::check(&role.name, 1..=NAME_CHARS)?, ..role };
    let is_namesake = |other: &Role| other.id != role.id && names::key(&other.name) == names::key(&role.name);
    if access::roles(tx, zone).await?.iter().any(is_namesake) {
        return refuse(Code::NameTaken, format!("the zone already has a role named {}", role.name));
    }
    tx.put_role(zone, &role).await?;
    Ok(role)
}
