//! Windows and HUD parts from Luau, with players who keep to them and players who do not.

use hexshard_client::{Event, Shown};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ItemId, UniqueId};
use hexshard_testbed::{Cluster, Link, Player, Setup, eventually, until};
use hexshard_world::{Block, BlockPos};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const BRICK: ItemId = ItemId(Block::BRICK.0);

const MARKET: &str = r#"
function on.wake() hex.show("hex", { type = "hud", anchor = "top", children = { hex.id() } }) end
function on.join(player) player:show("gems", `{player:count("gem")} gems`) end

function commands.chest(player, ahead)
	local at = player:position()
	hex.spawn("chest", { x = at.x + (ahead or 2), y = at.y, z = at.z }):give("gem", 1, { name = "Star" })
end
function on.interact(player, chest)
	player:show("greeting", { type = "window", children = { "Hello" } })
	player:show("slot", { type = "items", of = player, to = chest })
	if player:name() == "Cy" then return end
	player:show("chest", { type = "window", children = {
		{ type = "items", of = chest, to = player },
		{ type = "items", of = player, to = chest, action = "store" },
		{ type = "items", of = player, name = "pick", action = "appraise" },
	} })
end

function commands.prize(player)
	player:show("prize", { type = "window", closable = false, children = { { type = "button", text = "Claim", action = "claim" } } })
end
function commands.form(player)
	player:show("form", { type = "window", title = "Order", children = { { type = "tabs", tabs = {
		{ title = "What", children = {
			{ type = "field", name = "note", max_length = 5, value = "hi" },
			{ type = "field", name = "count", label = "How many", input = "integer", min = 1, max = 9 },
			false,
			{ type = "choice", name = "size", options = { "small", "large" } },
		} },
		{ title = "How", children = {
			{ type = "checkbox", name = "wrap", label = "Wrap it" },
			{ type = "list", name = "way", action = "pick", options = { "cart", { value = "dragon", disabled = true } } },
			{ type = "button", text = "Send", action = "send" },
			{ type = "button", text = "Steal", action = "steal", disabled = true },
		} },
	} } } })
end
function commands.pay(_, data) return { data.to:name(), data.amount, data.why or "none" } end

function on.ui(player, id, action, values)
	if action == "claim" then
		player:give("gem", 1)
		player:hide(id)
	elseif action == "store" and values.count == 3 then
		hexshard.refuse("three is unlucky")
	elseif action == "store" or action == "move" then
		player:notice(`{values.count} {values.item} to {values.to:kind()}`)
	else
		player:emit({ heard = { id, action, values } })
	end
end
"#;

const PAY: &str = r#"[commands.pay]
arguments = [
  { name = "to", type = "player" },
  { name = "amount", type = "integer", min = 1, max = 100 },
  { name = "why", type = "choice", options = ["debt", "gift"], optional = true },
]
[items.gem]"#;

fn market() -> Setup {
    let setup = lab(MARKET);
    edit(&setup, "game/game.toml", "[items.gem]", PAY);
    setup
}

async fn alone(setup: Setup) -> (Cluster, Player) {
    let cluster = Cluster::serve(setup).await;
    let ann = cluster.player("Ann", home(island(&cluster).await)).await;
    (cluster, ann)
}

fn shown(player: &Player, id: &str) -> Option<Shown> {
    player.view(|session, _| session.shown().iter().find(|it| it.id == id).cloned())
}

async fn is_shown(player: &Player, id: &str) -> Shown {
    eventually(&format!("{id} to be shown"), async || shown(player, id)).await
}

async fn is_hidden(player: &Player, id: &str) {
    until(&format!("{id} to be hidden"), async || shown(player, id).is_none()).await;
}

fn hidings(player: &Player) -> usize {
    player.count(|event| matches!(event, Event::Hidden { .. }))
}

/// All that `on.ui` has passed on.
fn heard(player: &Player) -> Vec<Value> {
    let events = player.events().into_iter().filter_map(|event| match event {
        Event::Game { json } => serde_json::from_str::<Value>(&json).unwrap().get("heard").cloned(),
        _ => None,
    });
    events.collect()
}

fn moving(grid: u16, item: ItemId, count: u32, unique: Option<UniqueId>) -> Request {
    Request::MoveItems { id: "chest".into(), grid, item, count, unique }
}

#[tokio::test]
async fn two_players_share_a_chest_by_its_grids_until_they_walk_away() {
    let (cluster, ann) = alone(market()).await;
    let bob = cluster.player("Bob", ann.welcome().zone_id).await;
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 0.5, 2.5));
    run(&ann, "chest", Value::Null).await;
    let chest = finds(&bob, CHEST).await;
    assert_eq!(answer(bob.request(moving(0, GEM, 1, None))).await, Err(Code::NotOffered));
    for player in [&ann, &bob] {
        accepted(player.interact(chest)).await;
    }

    accepted(ann.request(moving(1, BRICK, 4, None))).await;
    is_told(&ann, "4 brick to chest").await;
    bob.until("the bricks", |session| {
        session.contents(chest).is_some_and(|it| it.items.get(&BRICK) == Some(&4))
    })
    .await;
    for (request, code) in [
        (moving(1, BRICK, 3, None), Code::Refused),
        (moving(1, BRICK, 7, None), Code::NotEnoughItems),
        (moving(1, BRICK, 0, None), Code::BadRequest),
        (moving(2, BRICK, 1, None), Code::NotOffered),
        (moving(9, BRICK, 1, None), Code::NotOffered),
    ] {
        assert_eq!(answer(ann.request(request)).await, Err(code));
    }
    let window = is_shown(&ann, "chest").await;
    assert_eq!(answer(ann.answer(&window, "store", &Value::Null)).await, Err(Code::NotOffered));
    assert_eq!(
        answer(ann.answer(&window, "appraise", &json!({ "pick": "gem" }))).await,
        Err(Code::NotOffered)
    );
    accepted(ann.answer(&window, "appraise", &json!({ "pick": "brick" }))).await;

    let cy = cluster.player("Cy", ann.welcome().zone_id).await;
    cy.teleport(&cluster.admin, 0.5, -1.5).await;
    accepted(cy.interact(chest)).await;
    is_shown(&cy, "slot").await;
    assert!(
        cy.view(|session, _| session.contents(chest).is_none()),
        "a slot shows nothing of what is behind it"
    );

    let star = bob.view(|session, _| session.contents(chest).unwrap().unique_items[0].clone());
    assert_eq!(star.json, r#"{"name":"Star"}"#);
    assert_eq!(answer(bob.request(moving(0, BRICK, 1, Some(star.id)))).await, Err(Code::NotEnoughItems));
    let grab = || moving(0, GEM, 1, Some(star.id));
    let grabs = tokio::join!(answer(ann.request(grab())), answer(bob.request(grab())));
    assert!(grabs.0.is_ok() != grabs.1.is_ok(), "{grabs:?}");

    let head = bob.cell(0, 1, 0);
    let around = (-1..=1).flat_map(|x| (-1..=1).flat_map(move |y| (-1..=1).map(move |z| [x, y, z])));
    let cell = |[x, y, z]: [i32; 3]| BlockPos::new(head.x + x, head.y + y, head.z + z);
    let walls = Vec::from_iter(around.filter(|&[x, _, z]| (x, z) != (0, 0)).map(cell));
    cluster.admin.paste(bob.welcome().zone_id, &walls, Block::STONE).await;
    bob.sees_block(walls[0], Block::STONE).await;
    assert_eq!(answer(bob.request(moving(0, BRICK, 4, None))).await, Err(Code::OutOfSight));
    let window = is_shown(&bob, "chest").await;
    let appraisal = answer(bob.answer(&window, "appraise", &json!({ "pick": "brick" }))).await;
    assert_eq!(appraisal, Err(Code::OutOfSight));

    bob.teleport(&cluster.admin, 20.5, 0.5).await;
    is_hidden(&bob, "chest").await;
    assert_eq!(answer(bob.request(moving(0, BRICK, 4, None))).await, Err(Code::NotOffered));
    assert!(shown(&ann, "chest").is_some() && bob.view(|session, _| session.contents(chest).is_none()));
    assert_eq!([stored(&cluster, &ann, BRICK).await, stored(&cluster, &bob, BRICK).await], [6, 10]);
    items_balance(&cluster).await;
}

#[tokio::test]
async fn only_what_is_on_offer_reaches_the_script() {
    let (cluster, ann) = alone(market()).await;
    run(&ann, "form", Value::Null).await;
    let form = is_shown(&ann, "form").await;
    for (action, values, code) in [
        ("steal", json!({}), Code::NotOffered),
        ("claim", json!({}), Code::NotOffered),
        ("close", json!({}), Code::NotOffered),
        ("pick", json!({}), Code::NotOffered),
        ("pick", json!({ "way": "dragon" }), Code::NotOffered),
        ("send", json!({ "size": "huge" }), Code::NotOffered),
        ("send", json!({ "price": 0 }), Code::NotOffered),
        ("send", json!({ "count": -1 }), Code::BadRequest),
        ("send", json!({ "count": 1.5 }), Code::BadRequest),
        ("send", json!({ "count": "3" }), Code::BadRequest),
        ("send", json!({ "note": "too long" }), Code::BadRequest),
        ("send", json!({ "note": "a\nb" }), Code::BadRequest),
        ("send", json!({ "wrap": 1 }), Code::BadRequest),
        ("send", json!([1]), Code::BadRequest),
    ] {
        assert_eq!(answer(ann.answer(&form, action, &values)).await, Err(code), "{action} {values}");
    }
    accepted(ann.answer(&form, "send", &json!({ "count": 9, "size": "large", "way": "cart" }))).await;
    accepted(ann.request(Request::Close { id: "form".into() })).await;
    accepted(ann.request(Request::Close { id: "form".into() })).await;
    assert_eq!(answer(ann.answer(&form, "send", &Value::Null)).await, Err(Code::NotOffered));

    run(&ann, "prize", Value::Null).await;
    let values = json!({ "note": "hi", "count": 9, "size": "large", "wrap": false, "way": "cart" });
    assert_eq!(heard(&ann), [json!(["form", "send", values]), json!(["form", "close", {}])]);
    let prize = is_shown(&ann, "prize").await;
    assert_eq!(answer(ann.request(Request::Close { id: "prize".into() })).await, Err(Code::NotOffered));
    let claims =
        futures_util::future::join_all([(); 10].map(|()| answer(ann.answer(&prize, "claim", &Value::Null))))
            .await;
    assert_eq!((claims[0], &claims[1..]), (Ok(()), &[Err(Code::NotOffered); 9][..]));
    assert_eq!(stored(&cluster, &ann, GEM).await, 1);
}

#[tokio::test]
async fn a_window_goes_over_a_border_and_closes_when_its_node_dies() {
    let (mut cluster, _, ann, bob) = neighbours(market()).await;
    run(&ann, "chest", json!(-1)).await;
    accepted(ann.interact(finds(&ann, CHEST).await)).await;
    is_shown(&ann, "greeting").await;
    run(&ann, "prize", Value::Null).await;
    let (prize, home_name) = (is_shown(&ann, "prize").await, is_shown(&ann, "hex").await.json);
    ann.walk_into(NEXT_DOOR, EAST).await;
    for left_behind in ["chest", "greeting"] {
        is_hidden(&ann, left_behind).await;
    }
    assert_eq!((shown(&ann, "prize").as_ref(), hidings(&ann)), (Some(&prize), 2));
    assert!(shown(&ann, "gems").is_some() && shown(&bob, "prize").is_none());
    assert!(shown(&ann, "hex") == shown(&bob, "hex") && shown(&ann, "hex").unwrap().json != home_name);
    accepted(ann.answer(&prize, "claim", &Value::Null)).await;

    run(&ann, "prize", Value::Null).await;
    is_shown(&ann, "prize").await;
    cluster.node("b").kill();
    ann.is_on_node("a").await;
    is_hidden(&ann, "prize").await;
    assert_eq!(answer(ann.answer(&prize, "claim", &Value::Null)).await, Err(Code::NotOffered));
    until("the HUD to come back", async || shown(&ann, "gems").is_some_and(|it| it.json.contains("1 gems")))
        .await;
}

#[tokio::test]
async fn a_window_outlasts_a_broken_connection_and_not_a_reload() {
    let (cluster, proxy, _) = proxied_node(market()).await;
    let ann = cluster.player("Ann", home(island(&cluster).await)).await;
    run(&ann, "form", Value::Null).await;
    let form = is_shown(&ann, "form").await;
    proxy.set(Link::Cut);
    until("the break", async || ann.reconnections() > 0).await;
    proxy.set(Link::Up);
    accepted(ann.answer(&form, "send", &Value::Null)).await;
    assert_eq!((shown(&ann, "form"), hidings(&ann)), (Some(form), 0));

    edit(&cluster.setup, "game/scripts/main.luau", "} gems`", "} jewels`");
    until("the new HUD", async || shown(&ann, "gems").is_some_and(|it| it.json.contains("0 jewels"))).await;
    assert!(shown(&ann, "form").is_none());
    is_shown(&ann, "hex").await;
}

#[tokio::test]
async fn a_wrong_widget_is_a_fault_that_says_what_to_change() {
    let wrong = [
        (r#"{ type = "buton" }"#, "did you mean button?"),
        (r##"{ type = "text", text = "x", color = "#ffffff" }"##, "did you mean colour?"),
        (r#"{ type = "button", text = "Go" }"#, "a button needs `action`"),
        (r#"{ type = "image", image = "http://127.0.0.1/a.png" }"#, "the game has no image named"),
        (r#"{ type = "row", "x" }"#, "put the widgets within it in `children`"),
        (r#"{ type = "row", children = { { type = "window" } } }"#, "a window cannot be inside"),
        (
            r#"{ type = "row", children = table.create(2, { type = "field", name = "a" }) }"#,
            "two inputs are named",
        ),
        (r#"{ type = "row", children = table.create(600, "x") }"#, "at most 512 widgets"),
        (r#"{ type = "bar", value = 1, colour = "red; top: 0" }"#, "a colour is written as"),
        (r#"string.rep("x", 1e6)"#, "at most 32 KiB"),
        (r#"{ type = "items", of = hex.players()[2] }"#, "no other player"),
        ("knot", "none may hold itself"),
    ];
    let mut script = String::from(
        r#"local knot = { type = "row" }
        knot.children = { knot, knot, knot }
        function commands.flood(player) for id = 1, 100 do player:show(tostring(id), "x") end end
        "#,
    );
    for (place, (widget, _)) in wrong.iter().enumerate() {
        script += &format!("function commands.show{place}(player) player:show(\"id\", {widget}) end\n");
    }
    let (cluster, ann) = alone(lab(&script)).await;
    let _bob = cluster.player("Bob", ann.welcome().zone_id).await;
    let commands = wrong.iter().enumerate().map(|(place, &(_, words))| (format!("show{place}"), words));
    for (command, words) in commands.chain([("flood".into(), "at most 64 ids")]) {
        assert_eq!(answer(ann.send(&command, &Value::Null)).await, Err(Code::ScriptFailed), "{words}");
        assert_eq!(fault(&cluster, words).await.0, "scripts/main.luau");
    }
    assert_eq!(ann.view(|session, _| session.shown().len()), 0);
}

#[tokio::test]
async fn a_command_is_held_to_its_arguments() {
    let (_cluster, _, ann, bob) = neighbours(market()).await;
    let to = bob.entity();
    assert_eq!(run(&ann, "pay", json!({ "to": to, "amount": 100 })).await, json!(["Bob", 100, "none"]));
    for data in [
        json!("Bob 5"),
        json!({ "to": to }),
        json!({ "to": to, "amount": 0 }),
        json!({ "to": to, "amount": 1e300 }),
        json!({ "to": to.0 + 2000, "amount": 1 }),
        json!({ "to": to, "amount": 1, "why": "bribe" }),
        json!({ "to": to, "amount": 1, "from": to }),
    ] {
        assert_eq!(answer(ann.send("pay", &data)).await, Err(Code::BadRequest), "{data}");
    }
}
