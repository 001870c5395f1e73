//! The HTTP client against a scripted server on loopback.

use hexshard_client::protocol::api::Manifest;
use hexshard_client::protocol::{Code, FactionId, ItemId, WorldId};
use hexshard_client::{Account, Api, Failure, ServerApi};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

async fn server(replies: Vec<(u16, &str)>) -> (Api, JoinHandle<Vec<String>>) {
    let (url, requests) = script(replies).await;
    (Api::new(&url).unwrap(), requests)
}

/// Gives the replies in turn under the path `/game`, and then the requests that it got.
async fn script(replies: Vec<(u16, &str)>) -> (String, JoinHandle<Vec<String>>) {
    let replies: Vec<_> = replies.into_iter().map(|(status, body)| (status, body.to_owned())).collect();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/game/", listener.local_addr().unwrap());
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
    (url, requests)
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

#[tokio::test]
async fn only_control_can_refuse_a_servers_call() {
    let refusal = r#"{"error": "not_found", "message": "there is no such zone"}"#;
    let (api, _) = server(vec![(404, "<h1>Not Found</h1>"), (404, refusal)]).await;
    let api = ServerApi::new(&api, "key");
    let commit = async || api.post::<serde_json::Value>("commit", &0, "once").await;
    assert!(matches!(commit().await, Err(Failure::Unreachable(_))));
    assert!(matches!(commit().await, Err(Failure::Refused(refusal)) if refusal.code == Code::NotFound));
}

#[tokio::test]
async fn call_goes_on_to_the_next_url_unless_it_might_take_effect_twice() {
    let login = r#"{"player_id": "p1", "token": "t", "refresh_token": "r"}"#;
    let away = (503, r#"{"error": "unavailable", "message": "the store is not answering"}"#);
    let me = (200, r#"{"player_id": "p1", "name": "rook", "guest": true, "credits": 3}"#);
    let (dead, closed) = script(vec![]).await;
    closed.await.unwrap();
    let (first, first_heard) = script(vec![away, away]).await;
    let (second, second_heard) = script(vec![(200, login), away, me]).await;
    let api = Api::any_of([dead, first, second]).unwrap();

    // It never reached the dead one, but the first may have made a guest.
    assert!(Account::guest(&api, None).await.err().unwrap().is_transient());
    let account = Account::guest(&api, None).await.unwrap();
    assert!(account.me().await.unwrap_err().is_transient(), "each URL is tried once");
    assert_eq!(account.me().await.unwrap().credits, 3);
    let methods = |heard: Vec<String>| heard.iter().map(|it| it[..4].trim().to_owned()).collect::<Vec<_>>();
    assert_eq!(methods(first_heard.await.unwrap()), ["POST", "GET"]);
    assert_eq!(methods(second_heard.await.unwrap()), ["POST", "GET", "GET"]);
    assert!(Api::any_of([""; 0]).is_err());
}

#[tokio::test]
async fn game_its_models_and_every_page_of_marks_are_read() {
    let manifest = Manifest { starting_items: [(ItemId(8), 50)].into(), ..Manifest::default() };
    let mut game = serde_json::to_value(&manifest).unwrap();
    game["revision"] = 3.into();
    let page = |q: i32| {
        let mark =
            format!(r#"{{"q": {q}, "r": 0, "owner": 2, "contester": null, "progress": 0, "label": null}}"#);
        format!(r#"{{"marks": [{mark}], "pagination": {{"page": {q}, "limit": 1, "total": 2, "pages": 2}}}}"#)
    };
    let model = r#"{"size": [1, 1, 1], "voxels": [[0, 0, 0, 255]]}"#;
    let (api, requests) =
        server(vec![(200, &game.to_string()), (200, model), (200, &page(1)), (200, &page(2))]).await;

    let game = api.game().await.unwrap();
    assert_eq!((game.revision, game.manifest), (3, manifest));
    assert_eq!(api.model("big truck").await.unwrap().voxels, [[0, 0, 0, 255]]);
    let marks = api.marks(WorldId(1)).await.unwrap();
    let owners = Vec::from_iter(marks.iter().map(|hex| (hex.q, hex.mark.owner)));
    assert_eq!(owners, [(1, Some(FactionId(2))), (2, Some(FactionId(2)))]);
    assert!(requests.await.unwrap()[1].starts_with("GET /game/api/game/models/big%20truck "));
}

#[test]
fn url_that_is_not_http_is_refused_with_an_example() {
    for url in ["127.0.0.1:7700", "localhost:7700", "ws://127.0.0.1:7700", "http://127.0.0.1:7700/?key=1"] {
        assert!(Api::new(url).err().unwrap().to_string().contains("such as http://"), "{url}");
    }
}
