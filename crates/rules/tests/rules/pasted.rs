//! Characters that come with text from a web page or a word processor, and pass for others or for nothing.

use hexshard_rules::read_files;

fn said_of_settings(settings: &str) -> String {
    read_files([("game.toml", settings)]).unwrap_err().to_string()
}

fn said_of_script(main: &str) -> String {
    read_files([("game.toml", ""), ("scripts/main.luau", main)]).unwrap_err().to_string()
}

#[test]
fn a_no_break_space_after_a_key_is_named_with_its_place() {
    assert_eq!(
        said_of_settings("version = 1\nname\u{a0}= \"Mine\"\n"),
        "game.toml:2: column 5 has U+00A0 NO-BREAK SPACE: type a plain space in its place"
    );
}

#[test]
fn whatever_else_is_pasted_into_the_settings_is_named_too() {
    for (line, words) in [
        ("name = \"Café\"\u{202f}# ours", "column 14 has U+202F NARROW NO-BREAK SPACE"),
        ("\u{3000}name = \"Mine\"", "column 1 has U+3000 IDEOGRAPHIC SPACE"),
        ("version = 2\u{200b}", "column 12 has U+200B ZERO WIDTH SPACE: delete it"),
        ("\u{feff}[combat]", "column 1 has U+FEFF ZERO WIDTH NO-BREAK SPACE: delete it"),
        ("name = “Mine”", "column 8 has U+201C LEFT DOUBLE QUOTATION MARK: type \" in its place"),
        ("name = \"Bob’s”", "column 14 has U+201D RIGHT DOUBLE QUOTATION MARK: type \""),
        ("name = ‘Mine’", "column 8 has U+2018 LEFT SINGLE QUOTATION MARK: type '"),
        ("name ＝ \"Mine\"", "column 6 has U+FF1D FULLWIDTH EQUALS SIGN: type ="),
        ("settings.a = [1，2]", "column 16 has U+FF0C FULLWIDTH COMMA: type ,"),
        ("version = ２", "column 11 has U+FF12 FULLWIDTH DIGIT TWO: type 2"),
        ("settings.a = −5", "column 14 has U+2212 MINUS SIGN: type -"),
        ("settings.a = –5", "column 14 has U+2013 EN DASH: type -"),
        ("n\u{430}me = \"Mine\"", "column 2 has U+0430 CYRILLIC SMALL LETTER A"),
        ("name = \"Mi\u{b}ne\"", "column 11 has U+000B"),
        ("\"name\u{a0}\" = \"Mine\"", "did you mean name? What you wrote has U+00A0 NO-BREAK SPACE"),
        (
            "terrain.rock = \"st\u{43e}ne\"",
            "did you mean stone? What you wrote has U+043E CYRILLIC SMALL LETTER O",
        ),
    ] {
        let said = said_of_settings(&format!("# Réglages\u{a0}: “ours”\n{line}\n"));
        assert!(said.starts_with("game.toml:2: ") && said.contains(words), "{words}:\n{said}");
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn such_characters_are_free_in_text_and_are_not_blamed_for_other_mistakes() {
    let name = "“Bob’s”\u{a0}— Café";
    assert_eq!(read_files([("game.toml", format!("name = \"{name}\""))]).unwrap().manifest.name, name);
    for settings in [format!("name = \"{name}\" 5"), format!("name = '''\n{name}''' 5"), "name = Café".into()]
    {
        assert!(!said_of_settings(&settings).contains("U+"), "{}", said_of_settings(&settings));
    }
}

#[test]
fn what_is_pasted_into_a_script_is_named_with_its_place() {
    for (line, words) in [
        ("local a\u{a0}= 1", "column 8 has U+00A0 NO-BREAK SPACE: type a plain space in its place"),
        ("print('\\'\u{a0}',\u{a0}1)", "column 13 has U+00A0"),
        ("\u{feff}local a = 1", "column 1 has U+FEFF ZERO WIDTH NO-BREAK SPACE: delete it"),
        ("print(“hello”)", "column 7 has U+201C LEFT DOUBLE QUOTATION MARK: type \""),
        ("print(\"hello”)", "column 13 has U+201D RIGHT DOUBLE QUOTATION MARK: type \""),
        ("require('@hexshard').on['tick\u{200b}'] = print", "did you mean tick? What you wrote has U+200B"),
    ] {
        let said = said_of_script(&format!("-- Règles\u{a0}:\n{line}\n"));
        assert!(said.starts_with("scripts/main.luau:2: ") && said.contains(words), "{words}:\n{said}");
    }
}
