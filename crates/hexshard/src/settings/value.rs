//! How each type of setting is written, the same in a flag, a variable and the file.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use hexshard_control::{Proxies, Secret};
use hexshard_node::{BadUrl, BaseUrl, ControlUrls};
use hexshard_protocol::api::{Hosting, Tier};

pub(super) trait Value: Sized {
    /// Stands for the value in help.
    const PLACEHOLDER: &str;

    /// The error says what is expected. It quotes the text only if that can be no secret.
    fn parse(text: &str) -> Result<Self, String>;

    /// Empty if there is nothing to show.
    fn show(&self) -> String;
}

pub(super) fn within<T: Value + PartialOrd>(value: T, least: T, most: T) -> Result<T, String> {
    if value < least || value > most {
        return Err(format!("{} is out of range; use {} to {}", value.show(), least.show(), most.show()));
    }
    Ok(value)
}

macro_rules! whole_numbers {
    ($($number:ty),*) => {$(
        impl Value for $number {
            const PLACEHOLDER: &str = "N";

            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| format!("expected a whole number such as 100, not {text:?}"))
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

whole_numbers!(u32, u64, usize);

impl Value for bool {
    const PLACEHOLDER: &str = "on|off";

    fn parse(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "on" | "true" | "yes" | "1" => Ok(true),
            "off" | "false" | "no" | "0" => Ok(false),
            _ => Err(format!("expected on or off, not {text:?}")),
        }
    }

    fn show(&self) -> String {
        if *self { "on" } else { "off" }.into()
    }
}

impl Value for Duration {
    const PLACEHOLDER: &str = "TIME";

    fn parse(text: &str) -> Result<Self, String> {
        let time = humantime::parse_duration(text)
            .map_err(|_| format!("expected a time with its unit, such as 250ms, 5s or 2h, not {text:?}"))?;
        within(time, Duration::from_millis(1), Duration::from_secs(3650 * 86_400))
    }

    fn show(&self) -> String {
        match self.as_secs() {
            // The library would speak of months, of 30.44 days each.
            seconds @ 1.. if seconds.is_multiple_of(86_400) => format!("{}d", seconds / 86_400),
            _ => humantime::format_duration(*self).to_string(),
        }
    }
}

impl Value for String {
    const PLACEHOLDER: &str = "TEXT";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn show(&self) -> String {
        self.clone()
    }
}

impl Value for Vec<String> {
    const PLACEHOLDER: &str = "A,B";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
    }

    fn show(&self) -> String {
        self.join(",")
    }
}

impl Value for Vec<Tier> {
    const PLACEHOLDER: &str = "NAME:WxHxD:PRICE:BLOCKS,..";

    fn parse(text: &str) -> Result<Self, String> {
        let tier = |text: &str| {
            let [name, size, price, blocks] = text.split(':').collect::<Vec<_>>().try_into().ok()?;
            let sides: Vec<u32> = size.split('x').map(|side| side.parse().ok()).collect::<Option<_>>()?;
            let (price, block_limit) = (price.parse().ok()?, blocks.parse().ok()?);
            Some(Tier { name: name.into(), size: sides.try_into().ok()?, price, block_limit })
        };
        let expected = |text| format!("expected a tier such as plot:64x64x64:100:10000, not {text:?}");
        Vec::<String>::parse(text)?
            .into_iter()
            .map(|text| tier(&text).ok_or_else(|| expected(text)))
            .collect()
    }

    fn show(&self) -> String {
        let tier = |Tier { name, size: [width, height, depth], price, block_limit }: &Tier| {
            format!("{name}:{width}x{height}x{depth}:{price}:{block_limit}")
        };
        self.iter().map(tier).collect::<Vec<_>>().join(",")
    }
}

impl Value for Hosting {
    const PLACEHOLDER: &str = "nodes|external";

    fn parse(text: &str) -> Result<Self, String> {
        let found = [Self::Nodes, Self::External].into_iter().find(|hosting| hosting.show() == text);
        found.ok_or_else(|| format!("expected nodes or external, not {text:?}"))
    }

    fn show(&self) -> String {
        if *self == Self::Nodes { "nodes" } else { "external" }.into()
    }
}

impl Value for PathBuf {
    const PLACEHOLDER: &str = "DIR";

    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() { Err("expected the path of a folder".into()) } else { Ok(text.into()) }
    }

    fn show(&self) -> String {
        self.display().to_string()
    }
}

#[derive(Clone)]
pub(crate) struct FilePath(pub(crate) PathBuf);

impl Value for FilePath {
    const PLACEHOLDER: &str = "FILE";

    fn parse(text: &str) -> Result<Self, String> {
        // An error about the file would print a key that was given in its place.
        if text.is_empty() || text.contains("-----BEGIN") {
            return Err("expected the path of a file".into());
        }
        Ok(Self(text.into()))
    }

    fn show(&self) -> String {
        self.0.show()
    }
}

impl Value for Proxies {
    const PLACEHOLDER: &str = "A,B";

    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl Value for Secret {
    const PLACEHOLDER: &str = "SECRET";

    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() || text.contains(char::is_control) {
            return Err("expected one line of text".into());
        }
        Ok(text.to_owned().into())
    }

    fn show(&self) -> String {
        String::new()
    }
}

impl Value for SocketAddr {
    const PLACEHOLDER: &str = "HOST:PORT";

    fn parse(text: &str) -> Result<Self, String> {
        let first = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(Self::is_ipv6));
        first.ok_or_else(|| format!("expected an address and port such as 127.0.0.1:7700, not {text:?}"))
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl Value for BaseUrl {
    const PLACEHOLDER: &str = "URL";

    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: BadUrl| error.to_string())
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

#[derive(Clone)]
pub(crate) struct HostAndPort(pub(crate) String);

impl Value for HostAndPort {
    const PLACEHOLDER: &str = "HOST:PORT";

    fn parse(text: &str) -> Result<Self, String> {
        let port = text.rsplit_once(':').and_then(|(_, port)| port.parse().ok());
        let url = format!("https://{text}").parse::<BaseUrl>().ok();
        match port.zip(url) {
            Some((port, url)) if url.direct_host(port).is_some() => Ok(Self(text.into())),
            _ => Err(format!(
                "expected a host and a port that clients can reach, such as play.example.com:7700, not {text:?}"
            )),
        }
    }

    fn show(&self) -> String {
        self.0.clone()
    }
}

impl Value for ControlUrls {
    const PLACEHOLDER: &str = "URL";

    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: BadUrl| error.to_string())
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl<T: Value> Value for Option<T> {
    const PLACEHOLDER: &str = T::PLACEHOLDER;

    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
}
