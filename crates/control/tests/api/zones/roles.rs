//! Roles, and who may give them and moderate whom.

use super::*;
use crate::harness::code;

async fn new_role(plot: &Plot, by: &Player, name: &str, permissions: &[&str]) -> ApiResult<String> {
    let role = by.api.send(&plot.path("/roles"), json!({"name": name, "permissions": permissions})).await?;
    Ok(role["id"].as_str().unwrap().into())
}

#[tokio::test]
async fn roles_add_up_and_a_change_to_one_reaches_all_who_have_it() {
    let plot = Plot::new(json!({})).await;
    let (server, owner) = (plot.server().await, &plot.owner);
    let warden = new_role(&plot, owner, "Warden", &["moderate"]).await.unwrap();
    let ann = plot.member(&["builder", &warden]).await;
    assert_eq!(server.receive(&ann).await.rights, Rights { can_moderate: true, ..BUILDER });
    let all = Rights { is_owner: true, can_build: true, can_moderate: true };
    assert_eq!(token_rights(&owner.join(plot.zone).await.unwrap()), all);

    let role = plot.path(&format!("/roles/{warden}"));
    call(&owner.api, Method::PATCH, &role, json!({"permissions": ["invite"]})).await.unwrap();
    assert_eq!(terms_of(&server, &ann).await.rights, BUILDER);
    assert_eq!(ann.api.read(&plot.path("")).await["access"]["permissions"], json!(["build", "invite"]));
    call(&owner.api, Method::DELETE, &role, json!({})).await.unwrap();
    assert_eq!(owner.api.read(&plot.path("/members")).await["players"][0]["roles"], json!(["builder"]));
    assert_eq!(ann.api.read(&plot.path("/roles")).await["pagination"]["total"], 4);
    plot.remove(&ann, "members", &ann).await.unwrap();
    assert_eq!(terms_of(&server, &ann).await.rights, VISITOR);
}

#[tokio::test]
async fn nobody_gives_or_takes_a_permission_that_they_lack() {
    let plot = Plot::new(json!({})).await;
    let owner = &plot.owner;
    let permissions = ["manage_members", "manage_roles", "edit_zone", "invite"];
    let clerk_role = new_role(&plot, owner, "Clerk", &permissions).await.unwrap();
    let mason = new_role(&plot, owner, "Mason", &["build"]).await.unwrap();
    let (clerk, ann) = (plot.member(&[&clerk_role]).await, plot.member(&["builder"]).await);
    let role = async |method, id: &str, body| {
        call(&clerk.api, method, &plot.path(&format!("/roles/{id}")), body).await
    };

    for refused in [
        plot.assign(&clerk, &ann, &["builder", "moderator"]).await,
        plot.assign(&clerk, &ann, &[]).await,
        plot.remove(&clerk, "members", &ann).await,
        plot.assign(&clerk, &clerk, &[&clerk_role, "admin"]).await,
        plot.patch(&clerk, json!({"everyone_builds": true})).await,
        new_role(&plot, &clerk, "Boss", &["moderate"]).await.map(Value::from),
        role(Method::PATCH, &clerk_role, json!({"permissions": ["build"]})).await,
        role(Method::PATCH, &mason, json!({"permissions": []})).await,
        role(Method::DELETE, &mason, json!({})).await,
        role(Method::DELETE, "visitor", json!({})).await,
    ] {
        assert_eq!(code(refused), Code::Forbidden);
    }
    assert_eq!(code(new_role(&plot, &clerk, "ADMIN", &[]).await), Code::NameTaken);
    assert_eq!(code(new_role(&plot, &clerk, "Odd", &["fly"]).await), Code::BadRequest);
    let host = new_role(&plot, &clerk, "Host", &["invite"]).await.unwrap();
    assert_eq!(
        plot.assign(&clerk, &ann, &["builder", &host]).await.unwrap()["roles"],
        json!(["builder", host])
    );
}

#[tokio::test]
async fn a_role_of_another_zone_means_nothing_here() {
    let plot = Plot::new(json!({})).await;
    let eve = plot.cluster.guest().await;
    let role = new_role(&plot, &plot.owner, "Warden", &["moderate"]).await.unwrap();
    fund(&plot.cluster, &eve, 100).await;
    let own = buy(&eve, json!({"coord_x": 1})).await.unwrap();
    let removal = call(&eve.api, Method::DELETE, &format!("/api/zones/{own}/roles/{role}"), json!({})).await;
    let path = format!("/api/zones/{own}/members/{}", plot.owner.id);
    let grant = call(&eve.api, Method::PUT, &path, json!({"roles": [role]})).await;
    assert_eq!((code(removal), code(grant)), (Code::NotFound, Code::NotFound));
    assert_eq!(eve.api.read(&plot.path("/roles")).await["roles"][4]["name"], "Warden");
}

#[tokio::test]
async fn only_those_below_can_be_moderated() {
    let plot = Plot::new(json!({})).await;
    let (owner, builder) = (&plot.owner, plot.member(&["builder"]).await);
    let (admin, other_admin) = (plot.member(&["admin"]).await, plot.member(&["admin"]).await);
    let (moderator, peer) = (plot.member(&["moderator"]).await, plot.member(&["moderator"]).await);
    let server = plot.server().await;
    for (by, whom, allowed) in [
        (&moderator, &peer, false),
        (&moderator, &moderator, false),
        (&moderator, &admin, false),
        (&admin, &other_admin, false),
        (&admin, owner, false),
        (&moderator, &builder, true),
        (&admin, &peer, true),
        (owner, &other_admin, true),
    ] {
        server.admit(whom).await;
        let about = json!({"player_id": whom.id});
        for answer in [
            by.api.send(&plot.path("/kick"), &about).await,
            by.api.send(&plot.path("/rollback"), &about).await,
            plot.put(by, "mutes", whom).await,
            plot.put(by, "bans", whom).await,
        ] {
            assert_eq!(answer.err().map(|refusal| refusal.code), (!allowed).then_some(Code::Forbidden));
        }
    }
    assert_eq!(code(plot.assign(&admin, &other_admin, &[]).await), Code::Forbidden);
    assert_eq!(code(plot.remove(&moderator, "bans", &other_admin).await), Code::Forbidden);
    assert_eq!(code(plot.remove(&other_admin, "bans", &builder).await), Code::Forbidden);
    assert_eq!(code(plot.put(owner, "bans", owner).await), Code::Forbidden);
}

#[tokio::test]
async fn a_zone_has_at_most_forty_roles_of_its_own() {
    let plot = Plot::new(json!({})).await;
    for number in 0..40 {
        new_role(&plot, &plot.owner, &format!("Rank {number}"), &[]).await.unwrap();
    }
    assert_eq!(code(new_role(&plot, &plot.owner, "One more", &[]).await), Code::LimitReached);
}
