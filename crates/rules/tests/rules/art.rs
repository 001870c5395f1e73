//! What `hexshard check` makes of a game's art.

use std::fs;

use hexshard_protocol::api::{ArgumentType, GameBundle, MouseButton};
use hexshard_rules::{read_files, read_folder};
use hexshard_testbed::art::{ImageFormat, glb, gltf, image, png, triangle, wav};
use serde_json::{Value, json};

type File = (&'static str, Vec<u8>);

fn read(settings: &str, files: impl IntoIterator<Item = File>) -> Result<GameBundle, String> {
    read_files([("game.toml", settings.into())].into_iter().chain(files))
        .map_err(|mistakes| mistakes.to_string())
}

#[track_caller]
fn assert_refused(files: impl IntoIterator<Item = File>, words: &str) {
    let said = read("", files).expect_err(words);
    assert!(said.lines().count() == 1 && said.contains(words), "{words}: {said}");
}

fn changed(change: impl FnOnce(&mut Value)) -> File {
    let mut document = gltf(&["Idle"]);
    change(&mut document);
    ("models/it.glb", glb(&document))
}

fn kit() -> Vec<File> {
    let clips =
        ["T-Pose", "Soldier|Idle_Wounded", "Soldier|Idle", "Walking_A", "1H_Melee_Attack_Chop", "Cheer"];
    vec![
        ("models/Knight.GLB", glb(&gltf(&clips))),
        ("images/crate.png", png(1)),
        ("images/lid top.jpg", image(ImageFormat::Jpeg, 8, 2)),
        ("images/ui/logo.webp", image(ImageFormat::WebP, 8, 3)),
        ("images/source.psd", Vec::new()),
        ("sounds/coin.wav", wav()),
    ]
}

#[test]
fn names_resolve_with_or_without_an_extension_and_clips_are_found_by_their_names() {
    let settings = r##"
        theme = { logo = "ui/logo", accent = "#E0A030" }
        player.model = "Knight"
        models.cheery = { file = "Knight.GLB", height = 2, clips = { idle = "Cheer" }, hide = ["Body"] }
        kinds.keeper = { id = 1, model = "cheery" }
        blocks.crate = { id = 100, texture = { side = "crate", top = "lid top.jpg" }, sound = "coin" }
        sky.day_length = 600

        [commands.pay]
        key = "p"
        mouse = "back"
        arguments = [{ name = "to", type = "player" }, { name = "amount", type = "integer", min = 1 }]
    "##;
    let bundle = read(settings, kit()).unwrap();
    let (art, pay) = (&bundle.manifest.presentation, &bundle.manifest.commands[0]);
    assert_eq!(art.theme.logo.as_deref(), Some("images/ui/logo.webp"));
    assert_eq!((art.player.as_deref(), art.kinds["keeper"].as_str()), (Some("Knight.GLB"), "cheery"));
    let knight = &art.models["Knight.GLB"];
    let clips = json!({ "idle": "Soldier|Idle", "walk": "Walking_A", "attack": "1H_Melee_Attack_Chop" });
    assert_eq!((json!(knight.clips), knight.hand.as_deref()), (clips, Some("RightHand")));
    assert_eq!(
        (art.models["cheery"].clips["idle"].as_str(), art.models["cheery"].height_mm),
        ("Cheer", Some(2000))
    );
    let (side, top) = ("images/crate.png", "images/lid top.jpg");
    assert_eq!(json!(art.blocks["crate"].faces), json!([side, side, top, top, side, side]));
    assert_eq!([0, 150_000, 1_500_000].map(|unix_ms| art.sky.hour_at(unix_ms)), [0.0, 6.0, 12.0]);
    assert_eq!((pay.key.as_deref(), pay.mouse), (Some("KeyP"), Some(MouseButton::Back)));
    assert_eq!(
        Vec::from_iter(pay.arguments.iter().map(|it| it.sort)),
        [ArgumentType::Player, ArgumentType::Integer]
    );

    assert_eq!((art.files.len(), bundle.contents.0.len()), (5, 5));
    assert_eq!(*bundle.contents.0[&art.files[side].id], png(1));
}

#[test]
fn each_wrong_key_is_named_with_its_line() {
    let settings = r#"[blocks.crate]
id = 100
texture = "crat.png" #! names images/crat.png, which is not there; did you mean crate.png?
icon = "source.psd" #! which is not a PNG, JPEG or WebP image: convert it
sound = "con" #! names sounds/con, which is not there
[player]
model = "Night.glb" #! did you mean Knight.GLB?
[models.knight]
file = "Knight"
hand = "LeftHand" #! names no node of the model
clips.idle = "Cheers" #! did you mean Cheer?
clips.dance = "Cheer" #! is not a setting
[particles.smoke]
count = 5000 #! from 1 to 1000
[sky]
day_length = 600
hour = 3 #! is for a sun that stands still
[commands.a]
key = "w" #! players walk with
[commands.b]
key = "F2"
arguments = [{ name = "side", type = "choice" }] #! options
[commands.c]
key = "f2" #! is that of b already
mouse = "left" #! names no free mouse button
arguments = [{ name = "n", type = "number", min = 2, max = 1 }] #! above its max"#;
    let said = read(settings, kit()).unwrap_err();
    let marked = settings.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("#! ")?.1)));
    assert_eq!(said.lines().count(), marked.clone().count(), "{said}");
    for ((line, words), said) in marked.zip(said.lines()) {
        assert!(said.starts_with(&format!("game.toml:{line}: ")) && said.contains(words), "{words}: {said}");
    }
}

#[test]
fn a_damaged_or_oversized_file_is_named_once_though_a_key_names_it() {
    let cut = |mut file: Vec<u8>| {
        file.truncate(file.len() * 9 / 10);
        file
    };
    assert_refused([("images/a.png", cut(png(1)))], "images/a.png: is damaged");
    assert_refused([("images/a.jpg", cut(image(ImageFormat::Jpeg, 512, 1)))], "images/a.jpg: is damaged");
    assert_refused([("images/a.png", b"<svg/>".into())], "is not a PNG, JPEG or WebP image");
    assert_refused([("images/a.png", image(ImageFormat::Png, 4097, 1))], "no side may be more than 4096");
    assert_refused([("sounds/a.wav", wav()[..4000].into())], "sounds/a.wav: is damaged (it ends early)");
    assert_refused([("sounds/a.ogg", png(1))], "is not an Ogg, MP3 or WAV sound");
    assert_refused([("fonts/a.woff2", b"wOF2\0\0\0\0\0\0\x10\0".into())], "fonts/a.woff2: is damaged");
    assert_refused([("client.js", b"\xff\xfe".into())], "client.js:1: this is not UTF-8");
    assert_refused([("models/a.glb", cut(glb(&gltf(&[]))))], "models/a.glb: is damaged (it ends early)");
    let settings = "player.model = \"a\"\nmodels.b = { file = \"a\", clips.idle = \"Idle\" }";
    let said = read(settings, [("models/a.glb", b"FBX".into())]).unwrap_err();
    assert_eq!(said, "models/a.glb: is not a glTF model: export it as glTF 2.0");
}

#[test]
fn a_model_that_would_break_a_page_is_refused() {
    assert_refused(
        [changed(|it| it["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = json!(9))],
        "accessor",
    );
    assert_refused([changed(|it| it["nodes"][1]["children"] = json!([0]))], "its own ancestor");
    assert_refused([changed(|it| it["nodes"][1]["skin"] = json!(0))], "names a part that is not there");
    assert_refused([changed(|it| it["accessors"][0]["count"] = json!(6))], "reaches past its buffer view");
    assert_refused(
        [changed(|it| it["bufferViews"][0]["byteOffset"] = json!(u64::MAX))],
        "reaches past its buffer",
    );
    assert_refused([changed(|it| it["accessors"][0]["count"] = json!(3_000_000))], "may have 500000");
    let draco = json!(["KHR_draco_mesh_compression"]);
    assert_refused(
        [changed(|it| it["extensionsRequired"] = draco)],
        "needs the extension KHR_draco_mesh_compression",
    );
}

#[test]
fn no_change_to_one_byte_of_a_file_panics() {
    let sound = [("models/a.glb", glb(&gltf(&["Idle"]))), ("images/a.png", png(1)), ("sounds/a.wav", wav())];
    for (path, file) in sound {
        let refusals = (0..file.len().min(900))
            .flat_map(|place| [0, b'9', 0xff].map(|byte| (place, byte)))
            .filter(|&(place, byte)| {
                let mut file = file.clone();
                file[place] = byte;
                read("", [(path, file)]).is_err()
            });
        assert!(refusals.count() > 20, "{path}");
    }
}

#[test]
fn a_model_links_only_to_art_in_its_own_folder() {
    let textured = |uri: &str| changed(|it| it["images"] = json!([{ "uri": uri }]));
    for uri in
        ["http://127.0.0.1:9/a.png", "//127.0.0.1/a.png", "/a.png", "../../a.png", "%2E%2E/%2e%2e/a.png"]
    {
        assert_refused([textured(uri)], "which is outside the game's folder");
    }
    let script = ("scripts/main.luau", b"-- the secret rules".into());
    assert_refused([textured("../scripts/main.luau"), script], "names scripts/main.luau, which is not there");

    let mut document = gltf(&[]);
    document["buffers"][0]["uri"] = json!("sword%201.bin");
    document["images"] = json!([{ "uri": "./Textures/skin.png" }]);
    let files = |skin| {
        let text = format!("\u{feff}{document:#}").replace('\n', "\r\n");
        let spare = ("models/spare.png", png(9));
        [
            ("models/sword.gltf", text.into()),
            ("models/sword 1.bin", triangle()),
            ("models/Textures/skin.png", skin),
            spare,
        ]
    };
    let art = read("", files(png(1))).unwrap().manifest.presentation;
    let links =
        json!({ "sword%201.bin": "models/sword 1.bin", "./Textures/skin.png": "models/Textures/skin.png" });
    assert_eq!((json!(art.models["sword.gltf"].links), art.files.len()), (links, 3));
    // The model is as it was, and has been found sound before.
    assert_refused(files(b"oops".into()), "has a texture, ./Textures/skin.png, which is not a PNG");
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sounds")).unwrap();
    fs::write(folder.path().join("game.toml"), "").unwrap();
    fs::File::create(folder.path().join("sounds/opera.wav")).unwrap().set_len(5 << 30).unwrap();
    let said = read_folder(folder.path()).unwrap_err().to_string();
    assert_eq!(said, "sounds/opera.wav: has 5120 MiB, and a sound may have 32 MiB");
}

#[test]
fn a_file_in_the_wrong_folder_or_format_is_pointed_out() {
    for (settings, files, words) in [
        ("theme.logo = 'logo'", vec![], "put it in images/ beside game.toml"),
        (
            "theme.logo = 'logo'",
            vec![("models/logo.png", png(1))],
            "if you mean models/logo.png, move it to images/",
        ),
        ("terrain.heightmap.file = 'isle.png'", vec![("images/isle.png", png(1))], "move it to maps/"),
        (
            "player.model = 'hero'",
            vec![("models/hero.fbx", vec![])],
            "only as models/hero.fbx, and that is not a .glb",
        ),
        ("player.model = 'hero'", vec![("images/hero.png", png(1))], "put it in models/"),
    ] {
        let said = read(settings, files).expect_err(words);
        assert!(said.contains(words), "{words}: {said}");
    }

    let folder = tempfile::tempdir().unwrap();
    for name in ["game.toml", "Client.js"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let said = read_folder(folder.path()).unwrap_err().to_string();
    assert!(said.contains("Client.js") && said.contains("must be named client.js"), "{said}");
}
