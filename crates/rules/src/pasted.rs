//! Naming characters that come with pasted text and pass for others, or for nothing.

use std::collections::BTreeMap;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// As `U+00A0 NO-BREAK SPACE`. Control characters have no names.
pub(crate) fn name_of(character: char) -> String {
    let name = unicode_names2::name(character).map_or("(a control character)".into(), |it| it.to_string());
    format!("U+{:04X} {name}", u32::from(character))
}

/// The ASCII character that it stands for.
fn meant_by(character: char) -> Option<char> {
    match character {
        '“' | '”' | '„' | '«' | '»' | '″' => Some('"'),
        '‘' | '’' | '‚' | '′' | '´' => Some('\''),
        '−' => Some('-'),
        _ if character.general_category() == GeneralCategory::DashPunctuation => Some('-'),
        _ => {
            let mut plain = character.nfkc();
            plain.next().filter(|first| first.is_ascii() && plain.next().is_none())
        }
    }
}

fn is_invisible(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, SpaceSeparator};
    !matches!(character, ' ' | '\t' | '\n')
        && matches!(
            character.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | SpaceSeparator
        )
}

/// Names the first character of `text` that cannot be seen for what it is.
pub fn invisible_in(text: &str) -> Option<String> {
    text.chars().find(|&it| is_invisible(it)).map(name_of)
}

/// What is wrong with the character at a byte offset, and what to do.
fn describe(text: &str, offset: usize, character: char) -> String {
    let column = text[..offset].chars().rev().take_while(|&it| it != '\n').count() + 1;
    let remedy = match meant_by(character) {
        Some(' ') => ": type a plain space in its place".into(),
        _ if is_invisible(character) => ": delete it".into(),
        Some(meant) => format!(": type {meant} in its place"),
        None => ", which may stand only inside quotes".into(),
    };
    format!("column {column} has {}{remedy}", name_of(character))
}

/// The curly quote that was meant to close `string`, which begins with a straight one.
fn false_closing_quote(string: &str) -> Option<(usize, char)> {
    let quote = string.chars().next()?;
    string.char_indices().rfind(|&(_, it)| !it.is_ascii() && meant_by(it) == Some(quote))
}

/// For each line of TOML that such a character spoils, counted from 1, what to say of the first.
pub fn pasted_into_toml(text: &str) -> BTreeMap<usize, String> {
    let (mut found, mut line, mut is_value) = (BTreeMap::new(), 1, false);
    for token in Source::new(text).lex() {
        let (start, source) = (token.span().start(), &text[token.span().start()..token.span().end()]);
        let first = |is_wrong: &dyn Fn(char) -> bool| source.char_indices().find(|&(_, it)| is_wrong(it));
        let is_control = |it: char| it.is_ascii_control() && !"\t\r\n".contains(it);
        let wrong = match token.kind() {
            // A word of any language as a value lacks only its quotes, as the parser says.
            TokenKind::Atom => first(&|it| {
                let is_word = is_value && it.is_alphabetic() && meant_by(it).is_none();
                is_control(it) || !(it.is_ascii() || is_word)
            }),
            TokenKind::BasicString | TokenKind::LiteralString if !source[1..].ends_with(&source[..1]) => {
                false_closing_quote(source)
            }
            _ => first(&is_control),
        };
        if let Some((offset, character)) = wrong {
            let line = line + source[..offset].matches('\n').count();
            found.entry(line).or_insert_with(|| describe(text, start + offset, character));
        }
        line += source.matches('\n').count();
        is_value = token.kind() == TokenKind::Equals || (is_value && token.kind() != TokenKind::Newline);
    }
    found
}

/// What to say of a line of Luau, if such a character is behind the compiler's `complaint` about it.
pub(crate) fn pasted_into_luau(line: &str, complaint: &str) -> Option<String> {
    let code = complaint.split_once("Unicode character U+").and_then(|(_, rest)| {
        let digits = rest.split(|it: char| !it.is_ascii_hexdigit()).next()?;
        u32::from_str_radix(digits, 16).ok()
    });
    // Where the string that is open began, and with which quote.
    let mut open = None;
    let mut characters = line.char_indices();
    while let Some((offset, character)) = characters.next() {
        match open {
            None if Some(character.into()) == code => return Some(describe(line, offset, character)),
            None if "\"'`".contains(character) => open = Some((offset, character)),
            Some((_, quote)) if character == quote => open = None,
            Some(_) if character == '\\' => _ = characters.next(),
            _ => {}
        }
    }
    let (start, _) = open.filter(|_| complaint.to_lowercase().contains("malformed string"))?;
    false_closing_quote(&line[start..]).map(|(offset, character)| describe(line, start + offset, character))
}
