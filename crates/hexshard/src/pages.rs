//! Serves the game at `/` and the console at `/console/`.

use std::io::Read;
use std::path::Path;

use axum::body::Bytes;
use axum::http::header::{self, HeaderMap};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use flate2::read::GzDecoder;
use hexshard_protocol::{Code, Refusal};

/// Where the build script has put the pages.
struct Source {
    folder: Option<&'static str>,
    gzipped: &'static [(&'static str, &'static [u8])],
}

const SOURCE: Source = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// Nodes may be anywhere, so connections are the one thing that may leave this origin.
const POLICY: &str = "default-src 'self'; connect-src 'self' blob: data: ws: wss: http: https:; \
    script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; worker-src 'self' blob:; object-src 'none'; base-uri 'none'; \
    form-action 'self'; frame-ancestors 'none'";

/// Answers every path that `router` does not.
pub(crate) fn behind(router: Router) -> Router {
    router.fallback(async |method, uri, headers| SOURCE.respond(method, uri, headers).await)
}

/// For `--version`, where `scripts/release` reads it.
pub(crate) fn whereabouts() -> &'static str {
    match SOURCE {
        Source { folder: Some(_), .. } => "read from web/dist",
        Source { gzipped: [], .. } => "missing",
        _ => "built in",
    }
}

pub(crate) fn not_found() -> Response {
    (StatusCode::NOT_FOUND, Json(Refusal::new(Code::NotFound, "there is no such route"))).into_response()
}

impl Source {
    async fn respond(&self, method: Method, uri: Uri, headers: HeaderMap) -> Response {
        if method != Method::GET && method != Method::HEAD {
            return not_found();
        }
        let name = match uri.path() {
            "/" => "index.html",
            // Relative, so that it holds under a proxy's path prefix.
            "/console" => return Redirect::temporary("console/").into_response(),
            "/console/" => "console/index.html",
            path => path.trim_start_matches('/'),
        };
        let takes_gzip = headers
            .get(header::ACCEPT_ENCODING)
            .and_then(|value| value.to_str().ok())
            .is_some_and(|value| value.split(',').any(|coding| coding.trim() == "gzip"));
        let Some((bytes, is_gzipped)) = self.read(name, takes_gzip).await else {
            return if uri.path().ends_with('/') && name.ends_with(".html") {
                self.unbuilt()
            } else {
                not_found()
            };
        };
        // The names of assets hold a hash of their contents.
        let cache =
            if name.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" };
        let headers = [
            (header::CONTENT_TYPE, content_type(name)),
            (header::CACHE_CONTROL, cache),
            (header::VARY, "accept-encoding"),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        (headers, is_gzipped.then_some([(header::CONTENT_ENCODING, "gzip")]), bytes).into_response()
    }

    /// A file's bytes, and whether they are compressed.
    async fn read(&self, name: &str, takes_gzip: bool) -> Option<(Bytes, bool)> {
        if let Some(folder) = self.folder {
            let is_plain = |part: &str| !part.starts_with('.') && !part.contains(['\\', ':']);
            let path = name.split('/').all(is_plain).then(|| Path::new(folder).join(name))?;
            return Some((tokio::fs::read(path).await.ok()?.into(), false));
        }
        let &(_, gzipped) = self.gzipped.iter().find(|(listed, _)| *listed == name)?;
        if takes_gzip {
            return Some((Bytes::from_static(gzipped), true));
        }
        let mut plain = Vec::new();
        GzDecoder::new(gzipped).read_to_end(&mut plain).ok()?;
        Some((plain.into(), false))
    }

    fn unbuilt(&self) -> Response {
        let remedy = match self.folder {
            Some(_) => "This is a debug build, which serves web/dist: run `npm ci && npm run build`.",
            None => "Install Node.js 20.19 or later with npm, then run `cargo run --release` again.",
        };
        format!("Hexshard is running, but its game and console have not been built.\n\n{remedy}\n")
            .into_response()
    }
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json" | "map") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::GzEncoder;

    use super::*;

    async fn get(source: &Source, path: &str, encodings: &str) -> (StatusCode, HeaderMap, Bytes) {
        let headers = HeaderMap::from_iter([(header::ACCEPT_ENCODING, encodings.parse().unwrap())]);
        let (head, body) = source.respond(Method::GET, path.parse().unwrap(), headers).await.into_parts();
        (head.status, head.headers, axum::body::to_bytes(body, usize::MAX).await.unwrap())
    }

    #[tokio::test]
    async fn embedded_files_are_compressed_only_for_those_who_ask() {
        let mut packed = Vec::new();
        GzEncoder::new(&b"play()"[..], flate2::Compression::best()).read_to_end(&mut packed).unwrap();
        let packed = &*packed.leak();
        let source = Source { folder: None, gzipped: vec![("assets/game-1a.js", packed)].leak() };

        let (_, headers, body) = get(&source, "/assets/game-1a.js", "br, gzip").await;
        assert_eq!(body, packed);
        assert_eq!(headers[header::CONTENT_ENCODING], "gzip");
        assert_eq!(headers[header::CONTENT_TYPE], "text/javascript; charset=utf-8");
        assert_eq!(headers[header::CACHE_CONTROL], "public, max-age=31536000, immutable");

        let (_, headers, body) = get(&source, "/assets/game-1a.js", "identity").await;
        assert_eq!(body, "play()");
        assert!(!headers.contains_key(header::CONTENT_ENCODING));
    }

    #[tokio::test]
    async fn a_build_without_node_says_what_to_install() {
        let source = Source { folder: None, gzipped: &[] };
        let (_, _, body) = get(&source, "/", "gzip").await;
        assert!(String::from_utf8_lossy(&body).contains("Install Node.js"));
        assert_eq!(get(&source, "/api/nothing", "gzip").await.0, StatusCode::NOT_FOUND);
    }

    #[tokio::test]
    async fn nothing_outside_the_folder_is_served() {
        let home = tempfile::tempdir().unwrap();
        let dist = home.path().join("dist");
        std::fs::create_dir(&dist).unwrap();
        std::fs::write(dist.join("index.html"), "game").unwrap();
        std::fs::write(home.path().join("private.txt"), "private").unwrap();
        let source = Source { folder: Some(dist.display().to_string().leak()), gzipped: &[] };

        let (_, headers, body) = get(&source, "/", "gzip").await;
        assert_eq!(body, "game");
        assert_eq!(headers[header::CONTENT_SECURITY_POLICY], POLICY);
        for path in ["/../private.txt".into(), format!("/{}/private.txt", home.path().display())] {
            assert_eq!(get(&source, &path, "gzip").await.0, StatusCode::NOT_FOUND, "{path}");
        }
    }
}
