//! Finding zones.

use super::*;
use crate::harness::code;

async fn names(api: &Api, query: &str) -> Vec<String> {
    let list = api.read(&format!("/api/zones?{query}")).await;
    list["zones"].as_array().unwrap().iter().map(|zone| zone["name"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn zones_are_found_by_text_tier_nearness_and_popularity() {
    let cluster = Cluster::start().await;
    let (ann, anyone) = (cluster.guest().await, &cluster.anyone);
    fund(&cluster, &ann, 800).await;
    let cafe = buy(&ann, json!({"name": "Café Größe", "coord_x": 10})).await.unwrap();
    let wool =
        buy(&ann, json!({"name": "100% wool", "coord_x": -1_000_000_000, "size_tier": "district"})).await;
    buy(&ann, json!({"name": "attic", "description": "Above the CAFÉ", "coord_y": 3})).await.unwrap();
    buy(&ann, json!({"name": "Hidden café", "visibility": "private"})).await.unwrap();

    assert_eq!(names(anyone, "search=&size_tier=&sort=").await, ["attic", "100% wool", "Café Größe"]);
    assert_eq!(names(anyone, "sort=name").await, ["100% wool", "attic", "Café Größe"]);
    assert_eq!(names(anyone, "sort=name&limit=2&page=2").await, ["Café Größe"]);
    assert_eq!(names(anyone, "search=caf%C3%A9").await, ["attic", "Café Größe"]);
    assert_eq!(names(anyone, "search=GR%C3%96SSE").await, ["Café Größe"]);
    assert_eq!(names(anyone, "size_tier=district").await, ["100% wool"]);
    assert_eq!(names(anyone, "sort=near&near_x=1000000000").await, ["Café Größe", "attic", "100% wool"]);
    assert_eq!(names(&ann.api, "mine=true&sort=near&limit=2").await, ["Hidden café", "attic"]);
    assert_eq!(names(&cluster.guest().await.api, "mine=true").await, [""; 0]);
    assert_eq!(names(&cluster.admin, "search=hidden").await, ["Hidden café"]);
    assert_eq!(names(anyone, "search=%25").await, ["100% wool"]);
    for pattern in ["_", "*", "a.t", "%27+OR+1%3D1--"] {
        assert_eq!(names(anyone, &format!("search={pattern}")).await, [""; 0], "{pattern}");
    }

    let (busy, visited) = (cluster.server(cafe).await, cluster.server(wool.unwrap()).await);
    let ([_], [_, _]) = (cluster.fill(&busy).await, cluster.fill(&visited).await);
    visited.deregister(false).await.unwrap();
    assert_eq!(names(anyone, "sort=popular").await, ["Café Größe", "100% wool", "attic"]);

    for bad in ["sort=random", "limit=51", "page=0", "sort=near&near_x=2000000000"] {
        assert_eq!(code(anyone.get::<Value>(&format!("/api/zones?{bad}")).await), Code::BadRequest, "{bad}");
    }
    assert_eq!(code(anyone.get::<Value>("/api/zones?mine=true").await), Code::Unauthorized);
    assert_eq!(code(anyone.with("stale").get::<Value>("/api/zones").await), Code::Unauthorized);
}
