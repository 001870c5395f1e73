//! Joins the local server's world as a guest, walks a little, places a brick and says so.

use hexshard_client::world::{Block, Controls};
use hexshard_client::{Account, Api, Client};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let api = Api::new(&std::env::args().nth(1).unwrap_or("http://127.0.0.1:7700".into()))?;
    let account = Account::guest(&api, None).await?;
    let world = api.worlds().await?.first().ok_or("the server has no world")?.id;
    let client = Client::join(&account, world).await?;

    let start = client.view(|session, _| session.body().position);
    client.set_controls(Controls { forward: 127, ..Controls::default() });
    client.wait_until(|session, _| session.body().position.distance_mm(start) > 2000).await?;
    client.set_controls(Controls::default());

    let overhead = client.view(|session, _| session.body().position.raised(4000).block());
    client.place(overhead, Block::BRICK).await?;
    client.say("I have laid a brick.").await?;
    println!(
        "laid a brick at {overhead:?}, with {} others in sight",
        client.view(|s, now| s.entities(now).len())
    );
    client.leave().await;
    Ok(())
}
