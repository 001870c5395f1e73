//! Events as messages for a Discord channel.

use reqwest::Url;
use serde_json::{Value, json};

/// Discord's limit is 2,000 characters. Counting UTF-16 units keeps within it however those are counted.
const CONTENT_UNITS: usize = 2000;
/// The message flag that keeps links from growing previews.
const SUPPRESS_EMBEDS: u32 = 1 << 2;
/// What begins or ends markdown, a mention, a link or an emoji within a line. No text comes first in one.
const MARKUP: &str = r"\*_~`|<>[]@:/";

pub(super) fn is_discord(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let domain = ["canary.", "ptb."].iter().find_map(|it| host.strip_prefix(it)).unwrap_or(host);
    // With these endings, Discord takes the formats of those services in place of its own.
    let is_foreign = ["/slack", "/github"].iter().any(|it| url.path().ends_with(it));
    ["discord.com", "discordapp.com"].contains(&domain) && url.path().contains("/webhooks/") && !is_foreign
}

/// Without `wait`, Discord reports success for a message that it then fails to save.
pub(super) fn ask_for_confirmation(url: &mut Url) {
    if is_discord(url) && !url.query_pairs().any(|(name, _)| name == "wait") {
        url.query_pairs_mut().append_pair("wait", "true");
    }
}

/// The topic in bold, and then a line for each field of the data.
pub(super) fn message(topic: &str, data: &Value) -> Value {
    let mut content = Content::default();
    content.label(topic);
    match data {
        Value::Null => {}
        Value::Object(fields) => {
            for (name, value) in fields {
                content.push("\n");
                content.label(name);
                content.value(value);
            }
        }
        other => content.value(other),
    }
    json!({"content": content.text, "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS})
}

#[derive(Default)]
struct Content {
    text: String,
    units: usize,
    is_cut: bool,
}

impl Content {
    /// Adds the piece whole, or ends the text with an ellipsis.
    fn push(&mut self, piece: &str) {
        self.units += piece.encode_utf16().count();
        if !self.is_cut {
            self.is_cut = self.units >= CONTENT_UNITS;
            self.text.push_str(if self.is_cut { "…" } else { piece });
        }
    }

    fn plain(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                _ if MARKUP.contains(character) => self.push(&format!("\\{character}")),
                _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => self.push(" "),
                _ => self.push(character.encode_utf8(&mut [0; 4])),
            }
        }
    }

    fn label(&mut self, text: &str) {
        self.push("**");
        self.plain(text);
        self.push("**");
    }

    fn value(&mut self, value: &Value) {
        self.push(": ");
        match value {
            Value::String(text) => self.plain(text),
            other => self.plain(&other.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_discords_own_webhook_urls_are_asked_for_confirmation() {
        let sent_to = |url: &str| {
            let mut url = Url::parse(url).unwrap();
            ask_for_confirmation(&mut url);
            url.query().unwrap_or_default().to_owned()
        };
        assert_eq!(sent_to("https://discord.com/api/webhooks/1/token"), "wait=true");
        assert_eq!(
            sent_to("https://ptb.discordapp.com/api/v10/webhooks/1/t?thread_id=2"),
            "thread_id=2&wait=true"
        );
        assert_eq!(sent_to("https://discord.com/api/webhooks/1/token?wait=false"), "wait=false");
        assert_eq!(sent_to("https://discord.com.example/api/webhooks/1/token"), "");
        assert_eq!(sent_to("https://discord.com/api/webhooks/1/token/slack"), "");
    }
}
