//! A game's art on its way to players: published, served, reloaded, backed up, and heard and seen across a border.

use std::fs;

use hexshard_client::Event;
use hexshard_protocol::wire::{Property, Value as PropertyValue};
use hexshard_protocol::{EntityId, ZoneId};
use hexshard_testbed::art::{glb, gltf, png, wav};
use hexshard_testbed::{Cluster, Player, Setup, eventually, until};
use reqwest::Method;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const SHOW: &str = r#"
function commands.cheer(player)
	hex.sound("coin", player:position())
	hex.particles("smoke", player:position())
	player:animate("Cheer")
	player:sound("coin")
end
function commands.dress(player)
	player:set_model("ghost")
	player:set_label("<b>Boo</b>")
	player:animate("walk", { loop = true })
	player:set_music("coin")
end
function commands.undress(player) player:set_model(nil) player:set_label(nil) player:animate(nil) player:set_music(false) end
function commands.try(player, what)
	if what == "sound" then hex.sound("cion") end
	if what == "clip" then player:animate("Cheers") end
	player:set_model("gost")
end
function commands.hour() return hexshard.time_of_day() end
"#;

fn save(setup: &Setup, file: &str, content: Vec<u8>) {
    let path = setup.path("game").join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn studio() -> Setup {
    let setup = lab(SHOW);
    let tables = "[player]\nmodel = \"knight\"\n[particles.smoke]\n[sky]\nday_length = 86400\n[items.gem]";
    edit(&setup, "game/game.toml", "[items.gem]", tables);
    save(&setup, "images/gem.png", png(1));
    save(&setup, "sounds/coin.wav", wav());
    save(&setup, "models/knight.glb", glb(&gltf(&["Idle", "Cheer"])));
    save(&setup, "models/ghost.glb", glb(&gltf(&["Walk"])));
    setup
}

async fn gem_id(cluster: &Cluster) -> String {
    cluster.api.game().await.unwrap().manifest.presentation.files["images/gem.png"].id.clone()
}

fn property(viewer: &Player, of: EntityId, property: Property) -> Option<String> {
    viewer.view(|session, _| {
        match session.description(of)?.properties.iter().find(|it| it.0 == property)? {
            (_, PropertyValue::Text(text)) => Some(text.clone()),
            _ => None,
        }
    })
}

#[tokio::test]
async fn a_saved_image_reaches_players_under_a_new_id_that_is_cached_for_ever() {
    let cluster = Cluster::serve(studio()).await;
    let ann = cluster.player("Ann", home(island(&cluster).await)).await;
    let first = gem_id(&cluster).await;
    let reply = cluster.admin.request(Method::GET, &format!("/api/game/files/{first}")).send().await.unwrap();
    let headers =
        ["content-type", "cache-control"].map(|name| reply.headers()[name].to_str().unwrap().to_owned());
    assert_eq!(headers, ["image/png", "public, max-age=31536000, immutable"]);

    save(&cluster.setup, "images/gem.png", png(2));
    until("the reload", async || ann.count(|event| *event == Event::GameChanged) == 1).await;
    assert_eq!(cluster.api.game_file(&gem_id(&cluster).await).await.unwrap(), png(2));
    // A page that has yet to hear can still load the old one.
    assert_eq!(cluster.api.game_file(&first).await.unwrap(), png(1));

    save(&cluster.setup, "images/gem.png", b"half a file".into());
    assert_eq!(fault(&cluster, "is not a PNG").await.0, "images/gem.png");
    assert_eq!(cluster.api.game_file(&gem_id(&cluster).await).await.unwrap(), png(2));
}

#[tokio::test]
async fn publishing_uploads_the_art_and_it_outlasts_a_restart_and_the_folder() {
    let mut cluster = Cluster::serve(setup()).await;
    save(&cluster.setup, "game.toml", b"version = 99".into());
    save(&cluster.setup, "images/gem.png", png(1));
    cluster.setup.spawn(&["publish", "game", "--url", &cluster.url]).succeeds().await;
    fs::remove_dir_all(cluster.setup.path("game")).unwrap();
    cluster.restart_control().await;
    assert_eq!(cluster.api.game_file(&gem_id(&cluster).await).await.unwrap(), png(1));
    assert_eq!(cluster.setup.audit(cluster.data).await.breaches, [""; 0]);
}

#[tokio::test]
async fn sounds_particles_clips_and_models_reach_over_a_border_and_music_only_its_player() {
    let (cluster, world, ann, bob) = neighbours(studio()).await;
    run(&ann, "cheer", Value::Null).await;
    let (at, entity) = (ann.position(), ann.entity());
    let shared = [
        Event::Sound { name: "coin.wav".into(), position: Some(at) },
        Event::Particles { name: "smoke".into(), position: at },
        Event::Animate { entity, name: "Cheer".into() },
    ];
    for player in [&ann, &bob] {
        until("the cheer", async || shared.iter().all(|cue| player.count(|event| event == cue) == 1)).await;
    }
    let private =
        |player: &Player| player.count(|event| matches!(event, Event::Sound { position: None, .. }));
    assert_eq!([private(&ann), private(&bob)], [1, 0]);

    run(&ann, "dress", Value::Null).await;
    let looks = |viewer: &Player| {
        json!(
            [Property::MODEL, Property::LABEL, Property::ANIMATION, Property::MUSIC]
                .map(|it| property(viewer, entity, it))
        )
    };
    until("the new look", async || looks(&bob) == json!(["ghost.glb", "<b>Boo</b>", "walk", null])).await;
    ann.leave().await;
    let ann = Player::join(&ann.account, ZoneId::Hex(world, HOME)).await;
    until("the saved look", async || looks(&ann) == json!(["ghost.glb", "<b>Boo</b>", "walk", "coin.wav"]))
        .await;
    run(&ann, "undress", Value::Null).await;
    until("the usual look", async || looks(&ann) == json!([null, null, null, ""])).await;

    for (what, words) in
        [("sound", "did you mean coin?"), ("clip", "did you mean Cheer?"), ("model", "did you mean ghost?")]
    {
        answer(ann.send("try", &what.into())).await.unwrap_err();
        assert_eq!(fault(&cluster, words).await.0, "scripts/main.luau");
    }

    // A day of 86,400 s is a real one, so a minute's wait moves it by a sixtieth of an hour.
    let sky = cluster.api.game().await.unwrap().manifest.presentation.sky;
    for player in [&ann, &bob] {
        let unix_ms = eventually("the time", async || player.view(|session, now| session.unix_ms(now))).await;
        let apart = (run(&ann, "hour", Value::Null).await.as_f64().unwrap() - sky.hour_at(unix_ms)).abs();
        assert!(apart.min(24.0 - apart) < 1.0 / 60.0, "{apart}");
    }
}
