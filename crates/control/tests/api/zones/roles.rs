//! Roles, and who may give them and moderate whom.

use super::*;
use crate::harness::code;

async fn new_role(estate: &Estate, by: &Player, name: &str, permissions: &[&str]) -> Answer<String> {
    let role = by.api.send(&estate.path("/roles"), json!({"name": name, "permissions": permissions})).await?;
    Ok(role["id"].as_str().unwrap().into())
}

#[tokio::test]
async fn roles_add_up_and_a_change_to_one_reaches_all_who_have_it() {
    let estate = Estate::new(json!({})).await;
    let (server, owner) = (estate.server().await, &estate.owner);
    let warden = new_role(&estate, owner, "Warden", &["moderate"]).await.unwrap();
    let ann = estate.member(&["builder", &warden]).await;
    assert_eq!(server.receive(&ann).await.rights, Rights { can_moderate: true, ..BUILDER });
    let all = Rights { is_owner: true, can_build: true, can_moderate: true };
    assert_eq!(token_rights(&owner.join(estate.zone).await.unwrap()), all);

    let role = estate.path(&format!("/roles/{warden}"));
    call(&owner.api, Method::PATCH, &role, json!({"permissions": ["invite"]})).await.unwrap();
    assert_eq!(terms_of(&server, &ann).await.rights, BUILDER);
    assert_eq!(ann.api.read(&estate.path("")).await["access"]["permissions"], json!(["build", "invite"]));
    call(&owner.api, Method::DELETE, &role, json!({})).await.unwrap();
    assert_eq!(owner.api.read(&estate.path("/members")).await["players"][0]["roles"], json!(["builder"]));
    assert_eq!(ann.api.read(&estate.path("/roles")).await["pagination"]["total"], 4);
    estate.remove(&ann, "members", &ann).await.unwrap();
    assert_eq!(terms_of(&server, &ann).await.rights, VISITOR);
}

#[tokio::test]
async fn nobody_gives_or_takes_a_permission_that_they_lack() {
    let estate = Estate::new(json!({})).await;
    let owner = &estate.owner;
    let permissions = ["manage_members", "manage_roles", "edit_zone", "invite"];
    let clerk_role = new_role(&estate, owner, "Clerk", &permissions).await.unwrap();
    let mason = new_role(&estate, owner, "Mason", &["build"]).await.unwrap();
    let (clerk, ann) = (estate.member(&[&clerk_role]).await, estate.member(&["builder"]).await);
    let role = async |method, id: &str, body| {
        call(&clerk.api, method, &estate.path(&format!("/roles/{id}")), body).await
    };

    for refused in [
        estate.assign(&clerk, &ann, &["builder", "moderator"]).await,
        estate.assign(&clerk, &ann, &[]).await,
        estate.remove(&clerk, "members", &ann).await,
        estate.assign(&clerk, &clerk, &[&clerk_role, "admin"]).await,
        estate.patch(&clerk, json!({"everyone_builds": true})).await,
        new_role(&estate, &clerk, "Boss", &["moderate"]).await.map(Value::from),
        role(Method::PATCH, &clerk_role, json!({"permissions": ["build"]})).await,
        role(Method::PATCH, &mason, json!({"permissions": []})).await,
        role(Method::DELETE, &mason, json!({})).await,
        role(Method::DELETE, "visitor", json!({})).await,
    ] {
        assert_eq!(code(refused), Code::Forbidden);
    }
    assert_eq!(code(new_role(&estate, &clerk, "ADMIN", &[]).await), Code::NameTaken);
    assert_eq!(code(new_role(&estate, &clerk, "Odd", &["fly"]).await), Code::BadRequest);
    let host = new_role(&estate, &clerk, "Host", &["invite"]).await.unwrap();
    assert_eq!(
        estate.assign(&clerk, &ann, &["builder", &host]).await.unwrap()["roles"],
        json!(["builder", host])
    );
}

#[tokio::test]
async fn a_role_of_another_zone_means_nothing_here() {
    let estate = Estate::new(json!({})).await;
    let eve = estate.cluster.guest().await;
    let role = new_role(&estate, &estate.owner, "Warden", &["moderate"]).await.unwrap();
    fund(&estate.cluster, &eve, 100).await;
    let own = buy(&eve, json!({"coord_x": 1})).await.unwrap();
    let removal = call(&eve.api, Method::DELETE, &format!("/api/zones/{own}/roles/{role}"), json!({})).await;
    let path = format!("/api/zones/{own}/members/{}", estate.owner.id);
    let grant = call(&eve.api, Method::PUT, &path, json!({"roles": [role]})).await;
    assert_eq!((code(removal), code(grant)), (Code::NotFound, Code::NotFound));
    assert_eq!(eve.api.read(&estate.path("/roles")).await["roles"][4]["name"], "Warden");
}

#[tokio::test]
async fn only_those_below_can_be_moderated() {
    let estate = Estate::new(json!({})).await;
    let (owner, builder) = (&estate.owner, estate.member(&["builder"]).await);
    let (admin, other_admin) = (estate.member(&["admin"]).await, estate.member(&["admin"]).await);
    let (moderator, peer) = (estate.member(&["moderator"]).await, estate.member(&["moderator"]).await);
    let server = estate.server().await;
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
            by.api.send(&estate.path("/kick"), &about).await,
            by.api.send(&estate.path("/rollback"), &about).await,
            estate.put(by, "mutes", whom).await,
            estate.put(by, "bans", whom).await,
        ] {
            assert_eq!(answer.err().map(|refusal| refusal.code), (!allowed).then_some(Code::Forbidden));
        }
    }
    assert_eq!(code(estate.assign(&admin, &other_admin, &[]).await), Code::Forbidden);
    assert_eq!(code(estate.remove(&moderator, "bans", &other_admin).await), Code::Forbidden);
    assert_eq!(code(estate.remove(&other_admin, "bans", &builder).await), Code::Forbidden);
    assert_eq!(code(estate.put(owner, "bans", owner).await), Code::Forbidden);
}

#[tokio::test]
async fn a_zone_has_at_most_forty_roles_of_its_own() {
    let estate = Estate::new(json!({})).await;
    for number in 0..40 {
        new_role(&estate, &estate.owner, &format!("Rank {number}"), &[]).await.unwrap();
    }
    assert_eq!(code(new_role(&estate, &estate.owner, "One more", &[]).await), Code::LimitReached);
}
