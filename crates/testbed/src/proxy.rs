//! A TCP link that can be slow, stalled or cut, and that can trap one kind of HTTP request.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::wait::in_time;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Up,
    /// Nothing passes, nothing is lost and neither end is told.
    Stalled,
    /// As `Stalled`, from the server to the client only.
    OneWay,
    /// Connections are closed, new ones too.
    Cut,
}

/// What happens to a request that holds the marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trap {
    HoldRequest,
    HoldReply,
    /// The server gets the request, and the connection closes in place of its reply. It springs once.
    SwallowReply,
}

#[derive(Default)]
struct Rules {
    target: Option<String>,
    link: Link,
    delay: Duration,
    trap: Option<(&'static str, Trap)>,
    has_sprung: bool,
}

pub struct Proxy {
    pub url: String,
    rules: watch::Sender<Rules>,
    _listener: JoinSet<()>,
}

impl Proxy {
    /// Connections wait until [`Self::forward_to`] names the server.
    pub async fn new() -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let rules = watch::Sender::new(Rules::default());
        let (mut listener, shared) = (JoinSet::new(), rules.clone());
        listener.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = socket.accept().await {
                connections.spawn(carry(client, shared.clone()));
            }
        });
        Self { url, rules, _listener: listener }
    }

    pub async fn to(url: &str) -> Self {
        let proxy = Self::new().await;
        proxy.forward_to(url);
        proxy
    }

    pub fn forward_to(&self, url: &str) {
        self.rules.send_modify(|rules| rules.target = Some(url.trim_start_matches("http://").into()));
    }

    pub fn set(&self, link: Link) {
        self.rules.send_modify(|rules| rules.link = link);
    }

    pub fn set_round_trip(&self, round_trip: Duration) {
        self.rules.send_modify(|rules| rules.delay = round_trip / 2);
    }

    pub fn set_trap(&self, marker: &'static str, trap: Trap) {
        self.rules.send_modify(|rules| (rules.trap, rules.has_sprung) = (Some((marker, trap)), false));
    }

    /// Waits until the trap has held or swallowed something.
    pub async fn sprung(&self) {
        in_time("a trap to spring", wait_for(&self.rules, |rules| rules.has_sprung)).await;
    }

    /// Removes the trap, and lets through what it holds.
    pub fn release(&self) {
        self.rules.send_modify(|rules| rules.trap = None);
    }
}

async fn wait_for(rules: &watch::Sender<Rules>, is_met: impl FnMut(&Rules) -> bool) {
    rules.subscribe().wait_for(is_met).await.unwrap();
}

async fn carry(mut client: TcpStream, rules: watch::Sender<Rules>) -> io::Result<()> {
    wait_for(&rules, |rules| rules.target.is_some()).await;
    let target = rules.borrow().target.clone().unwrap();
    let mut server = TcpStream::connect(target).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let connection = Connection { rules: &rules, is_marked: AtomicBool::new(false) };
    tokio::select! {
        biased;
        () = wait_for(&rules, |rules| rules.link == Link::Cut) => Ok(()),
        ended = connection.pump(from_client, to_server, false) => ended,
        ended = connection.pump(from_server, to_client, true) => ended,
    }
}

struct Connection<'a> {
    rules: &'a watch::Sender<Rules>,
    /// The next reply is to a request that held the marker.
    is_marked: AtomicBool,
}

impl Connection<'_> {
    async fn pump(&self, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>, is_reply: bool) -> io::Result<()> {
        let (queue, mut queued) = mpsc::channel(1024);
        let read = async move {
            let mut buffer = vec![0; 16 << 10];
            while let Ok(count @ 1..) = from.read(&mut buffer).await {
                let due = Instant::now() + self.rules.borrow().delay;
                queue.send((due, buffer[..count].to_vec())).await.map_err(io::Error::other)?;
            }
            Ok(())
        };
        let is_open = |rules: &Rules| rules.link == Link::Up || (rules.link == Link::OneWay && !is_reply);
        let write = async {
            while let Some((due, bytes)) = queued.recv().await {
                sleep_until(due).await;
                self.pass_trap(&bytes, is_reply).await?;
                wait_for(self.rules, is_open).await;
                to.write_all(&bytes).await?;
            }
            // The end of a connection is news too, and a stalled link carries none.
            wait_for(self.rules, is_open).await;
            Ok(())
        };
        tokio::try_join!(read, write).map(drop)
    }

    async fn pass_trap(&self, bytes: &[u8], is_reply: bool) -> io::Result<()> {
        let Some((marker, trap)) = self.rules.borrow().trap else { return Ok(()) };
        if !is_reply && String::from_utf8_lossy(bytes).contains(marker) {
            self.is_marked.store(true, SeqCst);
        }
        if is_reply == (trap == Trap::HoldRequest) || !self.is_marked.swap(false, SeqCst) {
            return Ok(());
        }
        self.rules.send_modify(|rules| rules.has_sprung = true);
        if trap == Trap::SwallowReply {
            self.rules.send_modify(|rules| rules.trap = None);
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        wait_for(self.rules, |rules| rules.trap.is_none()).await;
        Ok(())
    }
}
