//! The games that come with Hexshard, and those of its docs, pass their own tests.

use hexshard_testbed::art;

use crate::studio::{PRELUDE, Studio};

/// All of a page's blocks that open with this fence.
fn code(page: &str, fence: &str) -> String {
    let blocks = page
        .split(&format!("```{fence}\n"))
        .skip(1)
        .map(|block| block.split("```").next().unwrap())
        .collect::<Vec<_>>();
    blocks.join("\n")
}

fn follow(tutorial: &str) -> Studio {
    let studio = Studio::with_new_game();
    studio.write("game.toml", studio.read("game.toml") + "\n" + &code(tutorial, "toml"));
    studio.write("scripts/main.luau", code(tutorial, "luau"));
    std::fs::remove_file(studio.path("tests/coin.luau")).unwrap();
    studio.write("tests/tutorial.luau", code(tutorial, "luau test"));
    studio
}

#[test]
fn a_new_game_passes_its_test_and_has_the_types_for_more() {
    let studio = Studio::with_new_game();
    studio.exits(0, "test game --seeds 1 --seconds 15").has(&[
        "tests/coin.luau",
        "seed 1",
        "2 passed and 0 failed",
    ]);
    let editor: serde_json::Value = studio.read("tests/.luaurc").parse().unwrap();
    let types = format!("tests/{}.luau", editor["aliases"]["hexshard-test"].as_str().unwrap());
    assert_eq!(studio.read(&types), hexshard_tester::API_SOURCE);
}

#[test]
fn tests_are_not_published() {
    let studio = Studio::with_new_game();
    studio.write("tests/broken.luau", "a secret, and no Luau");
    let bundle = hexshard_rules::read_folder(&studio.path("")).unwrap();
    assert_eq!(Vec::from_iter(bundle.scripts.keys()), ["scripts/main.luau"]);
    assert_eq!(bundle.files().count(), 0);
}

#[test]
fn frontier_passes_its_tests() {
    Studio::with_copy_of("games/frontier").exits(0, "test game").has(&[
        "logistics",
        "soldiers",
        "war",
        " 0 failed",
    ]);
}

#[test]
fn the_first_tutorial_passes_its_tests() {
    follow(include_str!("../../../../docs/tutorial.md"))
        .exits(0, "test game")
        .has(&["2 passed and 0 failed"]);
}

#[test]
fn the_shop_passes_its_tests_and_random_play() {
    let studio = follow(include_str!("../../../../docs/tutorial-shop.md"));
    studio.write("images/crate.png", art::png(0));
    studio.write("sounds/till.wav", art::wav());
    studio.write("models/keeper.glb", art::glb(&art::gltf(&["idle"])));
    studio.exits(0, "test game --seeds 1 --seconds 20").has(&["3 passed and 0 failed"]);
}

#[test]
fn every_function_does_as_it_says_and_a_second_run_goes_the_same_way() {
    let studio = Studio::with_copy_of("crates/hexshard/tests/game_tests/workshop");
    let first = studio.exits(0, "test game --verbose");
    first.has(&["tests/players.luau", "tests/servers.luau", "dice are thrown", " prints: "]);
    assert_eq!(first.timeless(), studio.exits(0, "test game --verbose").timeless());
}

#[test]
fn the_types_list_exactly_the_functions_that_tests_get() {
    let declared = |name: &str| {
        let body = hexshard_tester::API_SOURCE.split(&format!("export type {name} = {{\n")).nth(1).unwrap();
        let lines = body.lines().take_while(|line| *line != "}").filter(|line| !line.starts_with("\t--"));
        let mut names = Vec::from_iter(lines.filter_map(|line| Some(line.split_once(": ")?.0.trim())));
        names.retain(|name| *name != "id");
        names.sort_unstable();
        format!("{name}: {}\n", names.join(" "))
    };
    let listing = r#"
        local function list(name, functions)
            local names = {}
            for key in functions do table.insert(names, key) end
            table.sort(names)
            print(`{name}: {table.concat(names, " ")}`)
        end
        test.case("lists", function()
            list("Test", test)
            list("Player", getmetatable(test.player("Ann")).__index)
            list("Thing", getmetatable(test.things()[1]).__index)
        end)"#;
    let studio = Studio::with_new_game();
    studio.write("tests/coin.luau", format!("{PRELUDE}{listing}"));
    studio.exits(0, "test game --verbose").has(&[&declared("Test"), &declared("Player"), &declared("Thing")]);
}
