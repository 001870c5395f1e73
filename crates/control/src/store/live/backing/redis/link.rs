//! The one connection that carries this process's commands, made again whenever it is in doubt.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::{MultiplexedConnection, PubSub};
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ErrorKind, FromRedisValue, IntoConnectionInfo, Pipeline, RedisError,
    RedisResult, ScriptInvocation, TlsCertificates,
};
use tokio::sync::OnceCell;

use crate::settings::Secret;
use crate::store::{StoreError, Stored};

const TIMEOUT: Duration = Duration::from_secs(3);

/// One attempt to connect, whose outcome is shared by all who come while it lasts.
type Attempt = Arc<OnceCell<RedisResult<MultiplexedConnection>>>;

pub(crate) struct Link {
    client: Client,
    /// Begins every key and channel.
    prefix: String,
    attempt: Mutex<Attempt>,
}

pub(super) enum Request<'a> {
    Command(&'a Cmd),
    Pipeline(&'a Pipeline),
    Script(&'a ScriptInvocation<'a>),
}

impl From<RedisError> for StoreError {
    fn from(error: RedisError) -> Self {
        Self::Backend(format!("Redis: {error}").into())
    }
}

pub(super) async fn in_time<T>(work: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    tokio::time::timeout(TIMEOUT, work).await.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?
}

impl Link {
    /// The messages leave the URL out, since it may hold a password.
    pub(crate) async fn open(url: &Secret, ca_file: Option<&Path>, name: &str) -> Result<Self, String> {
        let malformed = |_| "--redis takes a URL such as redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS";
        let info = url.expose().into_connection_info().map_err(malformed)?;
        // Channels, unlike keys, are common to all of a server's databases.
        let (address, prefix) =
            (info.addr().to_string(), format!("hexshard:{name}:{}", info.redis_settings().db()));
        crate::outbound::tls::install_provider();
        let info = info.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = match ca_file {
            Some(file) => {
                let unusable =
                    |cause: String| format!("cannot use --redis-ca-file {}: {cause}", file.display());
                let root_cert = Some(std::fs::read(file).map_err(|error| unusable(error.to_string()))?);
                let certificates = TlsCertificates { client_tls: None, root_cert };
                Client::build_with_tls(info, certificates).map_err(|error| unusable(error.to_string()))?
            }
            None => Client::open(info).map_err(malformed)?,
        };
        let link = Self { client, prefix, attempt: Mutex::default() };
        // A write by a script, which a replica or a user without the right refuses.
        let mut trial = redis::cmd("EVAL");
        trial.arg("return redis.call('DEL', KEYS[1])").arg(1).arg(link.key("trial", ""));
        match link.send::<()>(Request::Command(&trial)).await {
            Ok(()) => Ok(link),
            Err(error) if error.kind() == ErrorKind::AuthenticationFailed => {
                Err(format!("Redis at {address} refuses the user name or password in --redis"))
            }
            Err(error) if error.code() == Some("NOAUTH") => Err(format!(
                "Redis at {address} wants a password: give --redis as redis://:PASSWORD@{address}"
            )),
            Err(error) => Err(format!("cannot use Redis at {address}, which --redis names: {error}")),
        }
    }

    pub(super) fn key(&self, table: &str, key: &str) -> String {
        format!("{}:{table}:{key}", self.prefix)
    }

    pub(super) async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Stored<T> {
        Ok(self.send(Request::Command(command)).await?)
    }

    /// Never sends a request twice, as the first may have taken effect.
    pub(super) async fn send<T: FromRedisValue>(&self, request: Request<'_>) -> RedisResult<T> {
        let attempt = self.attempt.lock().clone();
        let outcome = in_time(async {
            let mut connection = attempt.get_or_init(|| self.connect()).await.clone()?;
            match request {
                Request::Command(command) => command.query_async(&mut connection).await,
                Request::Pipeline(pipeline) => pipeline.query_async(&mut connection).await,
                Request::Script(script) => script.invoke_async(&mut connection).await,
            }
        })
        .await;
        // After any error: a server that has become a replica still answers, and its name leads elsewhere now.
        if outcome.is_err() {
            let mut latest = self.attempt.lock();
            if Arc::ptr_eq(&latest, &attempt) {
                *latest = Attempt::default();
            }
        }
        outcome
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        self.client.get_multiplexed_async_connection_with_config(&config).await
    }

    /// Another connection, since one that listens can do nothing else.
    pub(super) async fn listener(&self) -> RedisResult<PubSub> {
        self.client.get_async_pubsub().await
    }
}
