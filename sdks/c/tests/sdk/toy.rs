//! A client of the example server's toy protocol.

use hexshard_client::{Account, Destination};
use hexshard_testbed::{eventually, in_time};
use hexshard_world::{Block, BlockPos};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub(crate) struct Toy {
    stream: BufReader<TcpStream>,
    /// `zone x y z yaw health state`.
    pub(crate) welcome: String,
}

impl Toy {
    pub(crate) async fn join(account: &Account, destination: impl Into<Destination>) -> Self {
        let destination = destination.into();
        let seat = eventually("a seat", async || account.join(destination).await.ok()).await;
        Self::enter(&seat.server_host, seat.server_port, &seat.visit_token).await
    }

    async fn enter(host: &str, port: u16, token: &str) -> Self {
        let stream = TcpStream::connect((host, port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut toy = Self { stream: BufReader::new(stream), welcome: String::new() };
        toy.send(&format!("HELLO {token}")).await;
        toy.welcome = toy.hears("WELCOME").await;
        toy
    }

    pub(crate) async fn send(&mut self, line: &str) {
        self.stream.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    /// Skips to the next line that starts with one of these, and gives its rest.
    pub(crate) async fn hears_any(&mut self, starts: &[&str]) -> String {
        let mut skipped = Vec::new();
        loop {
            let mut line = String::new();
            let count = in_time(starts[0], self.stream.read_line(&mut line)).await.unwrap();
            assert!(count > 0, "the connection ended before {starts:?}, after {skipped:?}");
            match starts.iter().find_map(|start| line.strip_prefix(start)) {
                Some(rest) => return rest.trim().into(),
                None => skipped.push(line),
            }
        }
    }

    pub(crate) async fn hears(&mut self, start: &str) -> String {
        self.hears_any(&[start]).await
    }

    /// The code of the refusal, or nothing.
    pub(crate) async fn answer(&mut self, tag: &str) -> String {
        let rest = self.hears_any(&[&format!("OK {tag}\n"), &format!("NO {tag} ")]).await;
        rest.split(' ').next().unwrap().into()
    }

    /// The second word is the tag.
    pub(crate) async fn ask(&mut self, line: &str) -> String {
        self.send(line).await;
        self.answer(line.split(' ').nth(1).unwrap()).await
    }

    /// Along x, facing 45°.
    pub(crate) async fn walk(&mut self, metres: f64) -> String {
        self.send(&format!("WALK {metres} 0 45")).await;
        self.hears("AT").await
    }

    /// From the spawn at x = 13.5 to 52.5, which is 2.9 m short of the eastern edge.
    pub(crate) async fn walk_to_the_border(&mut self) {
        for metres in [10.0, 10.0, 10.0, 9.0] {
            self.walk(metres).await;
        }
    }

    pub(crate) async fn travel(&mut self) {
        let line = self.hears("TRAVEL").await;
        let [host, port, token] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("a bad TRAVEL") };
        *self = Self::enter(host, port.parse().unwrap(), token).await;
    }
}

pub(crate) fn place(tag: impl std::fmt::Display, BlockPos { x, y, z }: BlockPos, block: Block) -> String {
    format!("PLACE {tag} {x} {y} {z} {}", block.0)
}
