//! The limits of the HTTP API.

use flate2::{Compress, Compression, Crc, FlushCompress};
use hexshard_protocol::api::Registered;
use hexshard_testbed::{ADMIN_KEY, Admin};
use reqwest::Method;
use serde_json::{Value, json};

use super::*;

const MIB: usize = 1 << 20;

impl Capped {
    async fn post(&self, path: &str, key: &str, body: impl Into<reqwest::Body>) -> Result<Value, Refusal> {
        Admin::answer(self.cluster.admin.request(Method::POST, path).bearer_auth(key).body(body)).await
    }

    async fn get(&self, path: &str) -> Result<Value, Refusal> {
        Admin::answer(self.cluster.admin.request(Method::GET, path)).await
    }
}

fn padded(json: &Value, bytes: usize) -> Vec<u8> {
    let mut body = json.to_string().into_bytes();
    body.extend(vec![b' '; bytes - body.len()]);
    body
}

#[tokio::test]
async fn bodies_commits_and_assets_keep_to_their_sizes() {
    let scene = Capped::start(setup()).await;
    let world = async |bytes| {
        scene.post("/api/admin/worlds", ADMIN_KEY, padded(&json!({ "name": "Big" }), bytes)).await
    };
    holds(MIB, Code::TooLarge, world).await;

    let (owner, zone) = owned_zone(&scene.cluster, json!({})).await;
    let server = json!({ "zone_id": zone, "host": "127.0.0.1", "port": 1, "max_players": 1 });
    let Registered { server_id, epoch } =
        scene.cluster.admin.post("/api/zones/servers/register", server).await;
    let commit = json!({ "server_id": server_id, "epoch": epoch, "sequence": 1, "actions": [] });
    let commit =
        async |bytes| scene.post("/api/zones/servers/commit", ADMIN_KEY, padded(&commit, bytes)).await;
    holds(16 * MIB, Code::TooLarge, commit).await;

    let (token, assets) = (owner.tokens().await.token, format!("/api/zones/{zone}/assets"));
    holds(64 * MIB, Code::TooLarge, async |bytes| scene.post(&assets, &token, vec![0; bytes]).await).await;
    scene.ann_has_played_on().await;
}

/// A schematic of one block that unpacks to exactly this size, by way of arrays that nobody reads.
fn schematic(unpacked_bytes: usize) -> Vec<u8> {
    let pack = |bytes: &[u8], flush| {
        let (mut packed, mut crc) = (Vec::with_capacity(MIB), Crc::new());
        Compress::new(Compression::fast(), false).compress_vec(bytes, &mut packed, flush).unwrap();
        crc.update(bytes);
        (packed, crc)
    };
    let array =
        |bytes: usize| [&b"\x07\0\0"[..], &(bytes as u32 - 7).to_be_bytes(), &vec![0; bytes - 7]].concat();
    let head = b"\x0a\0\0\x03\0\x07Version\0\0\0\x02\x02\0\x05Width\0\x01\x02\0\x06Height\0\x01\x02\0\x06Length\0\x01\
        \x0a\0\x07Palette\x03\0\x05stone\0\0\0\0\0\x07\0\x09BlockData\0\0\0\x01\0";
    let padding = unpacked_bytes - head.len() - 1;
    let (mut file, mut crc) = pack(head, FlushCompress::Full);
    let (whole, last) = (pack(&array(MIB), FlushCompress::Full), [array(padding % MIB), vec![0]].concat());
    for (packed, piece) in
        std::iter::repeat_n(&whole, padding / MIB).chain([&pack(&last, FlushCompress::Finish)])
    {
        file.extend(packed);
        crc.combine(piece);
    }
    [&b"\x1f\x8b\x08\0\0\0\0\0\0\xff"[..], &file, &crc.sum().to_le_bytes(), &crc.amount().to_le_bytes()]
        .concat()
}

#[tokio::test]
async fn an_import_keeps_to_its_size_packed_and_unpacked() {
    let scene = Capped::start(setup()).await;
    let (owner, zone) = owned_zone(&scene.cluster, json!({})).await;
    let (token, path) = (owner.tokens().await.token, format!("/api/zones/{zone}/import"));
    holds(512 * MIB, Code::UnpacksTooLarge, async |bytes| scene.post(&path, &token, schematic(bytes)).await)
        .await;
    let followed_by_zeros = |bytes| {
        let (start, mut file) = (schematic(1000), vec![0; bytes]);
        file[..start.len()].copy_from_slice(&start);
        file
    };
    holds(64 * MIB, Code::TooLarge, async |bytes| scene.post(&path, &token, followed_by_zeros(bytes)).await)
        .await;
    scene.ann_has_played_on().await;
}

#[tokio::test]
async fn names_and_pages_keep_to_their_lengths() {
    let scene = Capped::start(setup()).await;
    let name = |chars| json!({ "name": "名".repeat(chars) }).to_string();
    let guest = async |chars| {
        Admin::answer::<Value>(scene.cluster.admin.request(Method::POST, "/api/auth/guest").body(name(chars)))
            .await
    };
    holds(32, Code::BadRequest, guest).await;

    let (owner, zone) = owned_zone(&scene.cluster, json!({})).await;
    let token = owner.tokens().await.token;
    let rename = async |chars| {
        let request = scene.cluster.admin.request(Method::PATCH, &format!("/api/zones/{zone}"));
        Admin::answer::<Value>(request.bearer_auth(&token).body(name(chars))).await
    };
    holds(64, Code::BadRequest, rename).await;
    rename(2).await.unwrap();
    names(rename(1).await, Code::BadRequest, 2);

    assert_eq!(scene.get("/api/zones").await.unwrap()["pagination"]["limit"], 20);
    holds(50, Code::BadRequest, async |limit| scene.get(&format!("/api/zones?limit={limit}")).await).await;
    let wide = scene.cluster.admin.world(json!({ "name": "Wide", "rings": 20 })).await;
    let hexes = async |limit| scene.get(&format!("/api/worlds/{wide}/hexes?limit={limit}")).await;
    holds(1000, Code::BadRequest, hexes).await;
    assert_eq!(hexes(1000).await.unwrap()["hexes"].as_array().unwrap().len(), 1000);
    scene.ann_has_played_on().await;
}

#[tokio::test]
async fn one_address_holds_sixteen_unused_seats() {
    let setup = setup().with("rate_limits", "on").with("logins_per_address_minute", 1000).with("seat", "1h");
    let scene = Capped::start(setup).await;
    for count in 1..=160 {
        match scene.cluster.account("Guest").await.join(scene.world).await {
            Ok(_) if count <= 16 => {}
            Err(hexshard_client::Failure::Refused(refusal)) if count > 16 => {
                names::<()>(Err(refusal), Code::RateLimited, 16);
            }
            other => panic!("seat {count}: {:?}", other.err()),
        }
    }
    scene.ann_has_played_on().await;
}
