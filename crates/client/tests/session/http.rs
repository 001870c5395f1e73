//! The HTTP client against a scripted server on loopback.

use hexshard_client::protocol::Code;
use hexshard_client::{Account, Api, Failure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Gives the replies in turn under the path `/game`, and then the requests that it got.
async fn server(replies: Vec<(u16, &'static str)>) -> (Api, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let api = Api::new(&format!("http://{}/game/", listener.local_addr().unwrap())).unwrap();
    let requests = tokio::spawn(async move {
        let mut requests = Vec::new();
        for (status, body) in replies {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            let mut head = String::new();
            while stream.read_line(&mut head).await.unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let mut sent = vec![0; length.map_or(0, |length| length.parse().unwrap())];
            stream.read_exact(&mut sent).await.unwrap();
            requests.push(head + str::from_utf8(&sent).unwrap());
            let reply = format!("HTTP/1.1 {status} \r\nconnection: close\r\n\r\n{body}");
            stream.write_all(reply.as_bytes()).await.unwrap();
        }
        requests
    });
    (api, requests)
}

#[tokio::test]
async fn expired_token_is_refreshed_and_the_call_repeated_under_a_path_prefix() {
    let (api, requests) = server(vec![
        (200, r#"{"player_id": "p1", "token": "old", "refresh_token": "first"}"#),
        (401, r#"{"error": "unauthorized", "message": "expired"}"#),
        (200, r#"{"player_id": "p1", "token": "new", "refresh_token": "second"}"#),
        (200, r#"{"player_id": "p1", "name": "rook", "guest": true, "credits": 3}"#),
    ])
    .await;
    let account = Account::guest(&api, Some("rook")).await.unwrap();
    assert_eq!(account.me().await.unwrap().credits, 3);
    assert_eq!(account.tokens().await.refresh_token, "second");
    let requests = requests.await.unwrap();
    assert!(requests[2].starts_with("POST /game/api/auth/refresh ") && requests[2].ends_with(r#""first"}"#));
    assert!(requests[3].starts_with("GET /game/api/me ") && requests[3].contains("Bearer new"));
}

#[tokio::test]
async fn error_page_of_a_proxy_is_a_named_failure() {
    let (api, _) = server(vec![(502, "<h1>Bad Gateway</h1>"), (404, "")]).await;
    assert!(api.worlds().await.unwrap_err().is_transient());
    assert!(matches!(api.worlds().await, Err(Failure::Refused(refusal)) if refusal.code == Code::NotFound));
}

#[test]
fn url_that_is_not_http_is_refused_with_an_example() {
    for url in ["127.0.0.1:7700", "localhost:7700", "ws://127.0.0.1:7700", "http://127.0.0.1:7700/?key=1"] {
        assert!(Api::new(url).err().unwrap().to_string().contains("such as http://"), "{url}");
    }
}
