//! Uploading, serving and deleting assets, and using them as textures.

use std::fs;

use futures_util::future::join_all;
use futures_util::stream;
use hexshard_protocol::Code;
use hexshard_protocol::api::Asset;
use reqwest::{Body, Method, Response};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Plot, buy, call, fund};
use crate::harness::*;

/// As much of a PNG as tells its type and size.
pub(super) fn png(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), b"\x08\x06\0\0\0"]
        .concat()
}

/// No two stretches of it are alike, so pieces out of order would show.
pub(super) fn counting(bytes: usize) -> Vec<u8> {
    (0u32..).flat_map(u32::to_be_bytes).take(bytes).collect()
}

fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

impl Plot {
    pub(super) async fn upload_as(&self, by: &Api, name: &str, file: impl Into<Body>) -> ApiResult<Asset> {
        let request = by.request(Method::POST, &self.path("/assets")).query(&[("name", name)]);
        answer(request.header("Content-Type", "text/html").body(file)).await
    }

    pub(super) async fn upload(&self, file: impl Into<Body>) -> ApiResult<Asset> {
        self.upload_as(&self.owner.api, "file", file).await
    }

    pub(super) async fn download(&self, by: &Api, asset: &str, headers: &[(&str, &str)]) -> Response {
        let request = by.request(Method::GET, &self.path(&format!("/assets/{asset}")));
        headers
            .iter()
            .fold(request, |request, &(name, value)| request.header(name, value))
            .send()
            .await
            .unwrap()
    }

    pub(super) async fn discard(&self, asset: &str) -> ApiResult<Value> {
        call(&self.owner.api, Method::DELETE, &self.path(&format!("/assets/{asset}")), json!({})).await
    }

    /// The names of all the files in the asset store.
    pub(super) fn stored(&self) -> Vec<String> {
        stored_assets(self.cluster.stores())
    }
}

#[tokio::test]
async fn a_large_asset_comes_back_whole_in_ranges_and_from_a_cache() {
    let plot = Plot::new(json!({})).await;
    let (file, api) = (counting(11_000_000), &plot.owner.api);
    let asset = plot.upload(file.clone()).await.unwrap();
    assert_eq!((&asset.id, asset.bytes), (&format!("{:x}", Sha256::digest(&file)), 11_000_000));

    let whole = plot.download(api, &asset.id, &[]).await;
    let etag = header(&whole, "etag").to_owned();
    assert_eq!(
        (header(&whole, "cache-control"), header(&whole, "accept-ranges")),
        ("private, no-cache", "bytes")
    );
    assert!(whole.bytes().await.unwrap() == file);
    assert_eq!(plot.download(api, &asset.id, &[("If-None-Match", &etag)]).await.status(), 304);

    for (asked, first, last) in [
        ("bytes=0-0", 0, 0),
        ("bytes=5242870-5242899", 5_242_870, 5_242_899),
        ("bytes=10999990-", 10_999_990, 10_999_999),
        ("bytes=-7", 10_999_993, 10_999_999),
        ("bytes=10999998-99999999", 10_999_998, 10_999_999),
    ] {
        let part = plot.download(api, &asset.id, &[("Range", asked), ("If-Range", &etag)]).await;
        assert_eq!(part.status(), 206, "{asked}");
        assert_eq!(header(&part, "content-range"), format!("bytes {first}-{last}/11000000"));
        assert_eq!(part.bytes().await.unwrap(), file[first..=last]);
    }
    let beyond = plot.download(api, &asset.id, &[("Range", "bytes=11000000-")]).await;
    assert_eq!((beyond.status().as_u16(), header(&beyond, "content-range")), (416, "bytes */11000000"));
    for ignored in [&[("Range", "lines=1-2")][..], &[("Range", "bytes=0-1"), ("If-Range", "\"other\"")]] {
        assert_eq!(plot.download(api, &asset.id, ignored).await.status(), 200);
    }
}

#[tokio::test]
async fn only_a_raster_image_is_served_as_anything_but_a_download() {
    let plot = Plot::new(json!({})).await;
    let description = plot.owner.api.read("/openapi.json").await;
    let described =
        &description["paths"]["/api/zones/{id}/assets/{asset}"]["get"]["responses"]["200"]["content"];
    let (page, svg) = (b"<!doctype html><p>A page</p>", br#"<svg xmlns="http://www.w3.org/2000/svg"></svg>"#);
    for (name, file, content_type) in [
        ("page.html", page.to_vec(), "application/octet-stream"),
        ("drawing.svg", svg.to_vec(), "application/octet-stream"),
        ("\"é\"; a.png", b"no image at all".to_vec(), "application/octet-stream"),
        ("cut.png", png(4, 4)[..14].to_vec(), "application/octet-stream"),
        ("both.html", [png(4, 4), page.to_vec()].concat(), "image/png"),
        ("gif", b"GIF89a\x02\0\x03\0\0\0\0".to_vec(), "image/gif"),
        ("jpeg", b"\xff\xd8\xff\xc0\0\x11\x08\0\x02\0\x03\x03\0\0".to_vec(), "image/jpeg"),
    ] {
        let asset = plot.upload_as(&plot.owner.api, name, file).await.unwrap();
        assert_eq!((asset.name.as_deref(), &*asset.content_type), (Some(name), content_type));
        let served = plot.download(&plot.owner.api, &asset.id, &[]).await;
        assert_eq!(header(&served, "content-type"), content_type);
        assert!(described[content_type].is_object(), "the description lacks {content_type}");
        assert_eq!(header(&served, "x-content-type-options"), "nosniff");
        assert_eq!(header(&served, "content-security-policy"), "default-src 'none'; sandbox");
        let disposition = header(&served, "content-disposition");
        assert_eq!(disposition.starts_with("attachment"), asset.width.is_none(), "{name}");
        assert!(!disposition.contains('"') && disposition.matches(';').count() <= 1, "{disposition}");
    }
}

#[tokio::test]
async fn assets_close_to_a_player_with_the_zone() {
    let plot = Plot::new(json!({})).await;
    let (asset, visitor) = (plot.upload("a secret").await.unwrap().id, plot.cluster.guest().await);
    let cached = [("If-None-Match", &*format!("\"{asset}\""))];
    assert_eq!(plot.download(&visitor.api, &asset, &cached).await.status(), 304);
    assert_eq!(code(plot.upload_as(&visitor.api, "mine", counting(4 << 20)).await), Code::Forbidden);

    plot.put(&plot.owner, "bans", &visitor).await.unwrap();
    assert_eq!(plot.download(&visitor.api, &asset, &cached).await.status(), 403);
    assert_eq!(code(visitor.api.get::<Value>(&plot.path("/assets")).await), Code::Banned);

    // Knowing the hash gives nothing through a zone of one's own.
    fund(&plot.cluster, &visitor, 100).await;
    let own = buy(&visitor, json!({"coord_x": 1})).await.unwrap();
    assert_eq!(
        code(visitor.api.get::<Value>(&format!("/api/zones/{own}/assets/{asset}")).await),
        Code::NotFound
    );
    assert_eq!(plot.download(&plot.owner.api, "..%2Fadmin.key", &[]).await.status(), 404);
}

#[tokio::test]
async fn shared_content_is_stored_once_and_stays_while_a_zone_holds_it() {
    let mut plot = Plot::new(json!({})).await;
    fund(&plot.cluster, &plot.owner, 100).await;
    let (first, second) = (plot.zone, buy(&plot.owner, json!({"coord_x": 1})).await.unwrap());
    let asset = plot.upload("shared").await.unwrap();
    assert_eq!(plot.upload_as(&plot.owner.api, "again", "shared").await.unwrap(), asset);
    let list = plot.owner.api.read(&plot.path("/assets")).await;
    assert_eq!((&list["assets"], &list["used_bytes"]), (&json!([asset]), &json!(6)));

    plot.zone = second;
    plot.upload("shared").await.unwrap();
    plot.discard(&asset.id).await.unwrap();
    assert_eq!(code(plot.discard(&asset.id).await), Code::NotFound);
    assert_eq!(plot.stored(), [&*asset.id]);

    // Whichever of an upload and the last delete wins, the zone that holds the content can read it.
    let path = |zone| format!("/api/zones/{zone}/assets");
    for (from, to) in [(first, second), (second, first)].repeat(5) {
        let (api, held) = (&plot.owner.api, format!("{}/{}", path(from), asset.id));
        let upload = answer::<Asset>(api.request(Method::POST, &path(to)).body("shared"));
        tokio::try_join!(upload, call(api, Method::DELETE, &held, json!({}))).unwrap();
        plot.zone = to;
        assert_eq!(plot.download(&plot.owner.api, &asset.id, &[]).await.text().await.unwrap(), "shared");
    }
    plot.discard(&asset.id).await.unwrap();
    assert_eq!(plot.stored(), [""; 0]);
}

#[tokio::test]
async fn racing_uploads_cannot_pass_the_quota() {
    let cluster = Cluster::with(|it| (it.limits.zone_asset_bytes, it.limits.zone_assets) = (3500, 4)).await;
    let plot = Plot::on(cluster, json!({})).await;
    let uploads = join_all((0..8).map(|byte| plot.upload(vec![byte; 1000]))).await;
    assert!(uploads.iter().flat_map(|it| it.as_ref().err()).all(|it| it.code == Code::QuotaExceeded));
    let mut kept: Vec<_> = uploads.into_iter().flatten().map(|asset| asset.id).collect();
    kept.sort();
    assert_eq!((kept.len(), &kept), (3, &plot.stored()));

    plot.upload("small").await.unwrap();
    assert_eq!(code(plot.upload("one too many").await), Code::QuotaExceeded);
    plot.discard(&kept[0]).await.unwrap();
    plot.upload(vec![9; 1495]).await.unwrap();
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn a_failed_upload_leaves_nothing_behind() {
    let plot = Plot::on(Cluster::with(|it| it.limits.file_bytes = 100_000).await, json!({})).await;
    let files = || fs::read_dir(&plot.cluster.stores().data_dir).unwrap().count();
    let (files_before, piece) = (files(), || Ok::<_, std::io::Error>(counting(60_000)));
    let refusal = plot.upload(counting(100_001)).await.unwrap_err();
    assert!(refusal.code == Code::TooLarge && refusal.message.contains("100000"), "{refusal}");
    assert_eq!(code(plot.upload(Body::wrap_stream(stream::iter([piece(), piece()]))).await), Code::TooLarge);
    assert_eq!(code(plot.upload("").await), Code::FileEmpty);
    assert_eq!(code(plot.upload_as(&plot.owner.api, "two\nlines", "file").await), Code::BadRequest);
    let broken = Body::wrap_stream(stream::iter([piece(), Err(std::io::ErrorKind::BrokenPipe.into())]));
    plot.owner.api.request(Method::POST, &plot.path("/assets")).body(broken).send().await.unwrap_err();

    let asset = plot.upload(counting(100_000)).await.unwrap();
    assert_eq!((plot.stored(), files()), (vec![asset.id], files_before));
}

#[tokio::test]
async fn a_zone_takes_only_so_many_files_at_a_time() {
    let plot = Plot::new(json!({})).await;
    let stalled = || plot.upload(Body::wrap_stream(stream::pending::<std::io::Result<Vec<u8>>>()));
    let (first_to_end, _, others) =
        futures_util::future::select_all((0..9).map(|_| Box::pin(stalled()))).await;
    assert_eq!(code(first_to_end), Code::RateLimited);
    drop(others);
    until("the places are free again", async || plot.upload("file").await.is_ok()).await;
}

#[tokio::test]
async fn a_texture_is_one_of_the_zones_own_images() {
    let mut plot = Plot::new(json!({})).await;
    let foreign = plot.upload(png(8, 8)).await.unwrap().id;
    fund(&plot.cluster, &plot.owner, 100).await;
    plot.zone = buy(&plot.owner, json!({"coord_x": 1})).await.unwrap();
    let (text, huge) = (plot.upload("text").await.unwrap().id, plot.upload(png(16, 2049)).await.unwrap().id);
    let set = async |asset: &str| plot.patch(&plot.owner, json!({"textures": {"9": asset}})).await;
    for asset in [&foreign, &text, &huge, "../image.png"] {
        assert_eq!(code(set(asset).await), Code::BadTexture, "{asset}");
    }

    let image = plot.upload(png(16, 2048)).await.unwrap().id;
    assert_eq!(set(&image).await.unwrap()["textures"], json!({"9": image}));
    assert_eq!(code(plot.discard(&image).await), Code::AssetInUse);
    plot.patch(&plot.owner, json!({"textures": {}})).await.unwrap();
    plot.discard(&image).await.unwrap();
}

#[tokio::test]
async fn a_games_own_block_takes_a_zones_texture() {
    let plot = Plot::new(json!({})).await;
    let (image, game) = (plot.upload(png(8, 8)).await.unwrap().id, crate::game::bundle());
    let own = game.manifest.blocks.last().unwrap().id.0.to_string();
    let set = async || plot.patch(&plot.owner, json!({"textures": {&own: image}})).await;
    assert_eq!(code(set().await), Code::UnknownBlock);
    crate::game::publish(&plot.cluster, &game).await.unwrap();
    assert_eq!(set().await.unwrap()["textures"][&own], image);
}

#[tokio::test]
async fn a_nearly_full_disk_takes_no_files_and_serves_on() {
    let cluster = Cluster::with(|settings| settings.limits.disk_reserve_bytes = usize::MAX).await;
    let plot = Plot::on(cluster, json!({})).await;
    let refusal = plot.upload("content").await.unwrap_err();
    assert!(refusal.code == Code::Unavailable && refusal.message.contains("nearly full"), "{refusal}");
    assert_eq!(plot.cluster.anyone.read("/readyz").await["status"], "ok");
}

#[tokio::test]
async fn archiving_a_zone_removes_its_assets_from_the_store() {
    let plot = Plot::new(json!({})).await;
    let asset = plot.upload(png(16, 16)).await.unwrap();
    plot.patch(&plot.owner, json!({"textures": {"1": asset.id}})).await.unwrap();
    call(&plot.owner.api, Method::DELETE, &plot.path(""), json!({})).await.unwrap();
    until("the content is swept away", async || plot.stored().is_empty()).await;
    plot.cluster.assert_sound().await;
}
