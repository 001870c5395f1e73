//! What every command sets up for its process: logs, file handles and signals.

use std::io::{self, IsTerminal};

use anyhow::Context;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{EnvFilter, fmt};

/// Logs to standard error as `RUST_LOG` says, except that libraries stay at `info` or above: below that they
/// print requests and messages whole, with the tokens and keys in them.
pub(crate) fn start_logging() -> anyhow::Result<()> {
    let wanted = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let safe = filter_fn(|event| event.target().starts_with("hexshard") || *event.level() <= Level::INFO);
    let lines = fmt::layer().with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).with_target(false);
    let subscriber =
        tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(safe).with(wanted);
    // Unlike `init`, this leaves out the `log` crate, which tungstenite uses.
    Ok(tracing::subscriber::set_global_default(subscriber)?)
}

/// Each player is a socket, and the usual soft limit is 1,024.
pub(crate) fn raise_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        let maximum = getrlimit(Resource::Nofile).maximum;
        // macOS reports no maximum, yet refuses a limit of none.
        let current = maximum.or(Some(10_240));
        if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current, maximum }) {
            tracing::warn!(%error, "could not raise the limit on open files");
        }
    }
}

/// Cancelled by the first SIGINT or SIGTERM. A second one ends the process at once.
pub(crate) fn stop_signal() -> anyhow::Result<CancellationToken> {
    let mut signals = Signals::new().context("cannot listen for signals")?;
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move {
        signals.next().await;
        tracing::info!("stopping; signal again to quit at once");
        signalled.cancel();
        signals.next().await;
        std::process::exit(1);
    });
    Ok(stop)
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}

/// Prints a line. Nobody reading it is no reason to stop.
pub(crate) fn say(line: impl std::fmt::Display) {
    use std::io::Write;

    let _ = writeln!(io::stdout(), "{line}");
}

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
