//! A bucket on S3, or on anything that speaks its API. No message here repeats a URL or a key that was given.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AwsCredential};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{
    Certificate, ClientOptions, ObjectStore, ObjectStoreExt, PutPayload, RetryConfig,
    StaticCredentialProvider,
};
use url::Url;

use crate::outbound::causes::root_cause;
use crate::settings::{S3Settings, Secret};

/// No asset has this name.
const PROBE: &str = "probe";
const CAUSES: [(&str, &str); 4] = [
    ("NoSuchBucket", "there is no such bucket"),
    ("InvalidAccessKeyId", "it does not know --s3-access-key"),
    ("SignatureDoesNotMatch", "it refuses --s3-secret-key"),
    ("AccessDenied", "it denies access: --s3-access-key must be able to list, read, write and delete"),
];

pub(crate) struct Bucket {
    name: String,
    host: String,
    pub(super) objects: Arc<dyn ObjectStore>,
}

impl Bucket {
    /// Sends nothing yet.
    pub(crate) fn new(url: &str, settings: &S3Settings) -> Result<Self, String> {
        let form = "--assets must look like s3://BUCKET/PREFIX, with the keys in their own settings";
        let url = plain_url(url).filter(|url| url.port().is_none()).ok_or(form)?;
        let name = url.host_str().filter(|name| is_word(name, "-._")).ok_or(form)?;
        let prefix = Path::from_url_path(url.path()).map_err(|_| form)?;
        if !is_word(&settings.region, "-") {
            return Err("--s3-region must be a name such as us-east-1, or auto for R2".into());
        }
        let endpoint = settings.endpoint.as_ref().map(Secret::expose);
        let endpoint =
            endpoint.map_or_else(|| format!("https://s3.{}.amazonaws.com", settings.region), Into::into);
        let endpoint = plain_url(&endpoint).filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint.ok_or("--s3-endpoint must look like https://HOST or http://HOST:PORT")?;

        crate::outbound::tls::install_provider();
        let retries =
            RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(5), ..Default::default() };
        let bucket = AmazonS3Builder::new()
            .with_client_options(client_options(settings, endpoint.scheme() == "http")?)
            // With a provider given, the library never asks a metadata service for keys.
            .with_credentials(Arc::new(StaticCredentialProvider::new(credential(settings)?)))
            .with_endpoint(endpoint.as_str())
            .with_region(&settings.region)
            .with_bucket_name(name)
            .with_disable_bulk_delete(true)
            .with_retry(retries);
        let bucket = bucket.build().map_err(|error| format!("cannot use --assets: {}", cause(&error)))?;
        let objects = Arc::new(PrefixStore::new(bucket, prefix));
        Ok(Self { name: name.into(), host: endpoint.authority().into(), objects })
    }

    /// Gives the cause in a line, unless the bucket can be read and, if need be, changed.
    pub(crate) async fn try_out(&self, needs_writing: bool) -> Result<(), String> {
        let trial = async {
            look(&*self.objects).await?;
            if needs_writing {
                self.objects.put(&PROBE.into(), PutPayload::new()).await?;
                self.objects.delete(&PROBE.into()).await?;
            }
            Ok(())
        };
        trial.await.map_err(|error| cause(&error))
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the bucket {} at {}", self.name, self.host)
    }
}

/// Unlike a read, a listing tells a missing bucket from a missing object.
pub(super) async fn look(objects: &dyn ObjectStore) -> object_store::Result<()> {
    objects.list_with_delimiter(Some(&PROBE.into())).await.map(drop)
}

/// Nothing if there is room for a secret in it.
fn plain_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|_| !text.contains(['@', '?', '#']))
}

fn is_word(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

fn credential(settings: &S3Settings) -> Result<AwsCredential, String> {
    let key = |key: &Option<Secret>, flag| match key.as_ref().map(|key| key.expose().trim()) {
        None | Some("") => Err(format!("--assets s3:// needs {flag}")),
        // The library would panic on making a header of it.
        Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(format!("{flag} must be ASCII letters, digits and punctuation"))
        }
        Some(key) => Ok(key.to_owned()),
    };
    let key_id = key(&settings.access_key, "--s3-access-key")?;
    Ok(AwsCredential { key_id, secret_key: key(&settings.secret_key, "--s3-secret-key")?, token: None })
}

fn client_options(settings: &S3Settings, is_plain: bool) -> Result<ClientOptions, String> {
    // A download lasts as long as its player takes, so only silence is limited.
    let options = ClientOptions::new().with_timeout_disabled().with_read_timeout(Duration::from_secs(30));
    let options = options.with_connect_timeout(Duration::from_secs(3)).with_allow_http(is_plain);
    // A plain endpoint must work on a machine that has no authorities at all.
    let options = options.with_no_system_certificates(is_plain);
    let Some(file) = &settings.ca_file else { return Ok(options) };
    let unusable = |cause: &dyn fmt::Display| format!("cannot use --s3-ca-file {}: {cause}", file.display());
    let pem = std::fs::read(file).map_err(|error| unusable(&error))?;
    let roots = Certificate::from_pem_bundle(&pem).ok().filter(|roots| !roots.is_empty());
    let roots = roots.ok_or_else(|| unusable(&"it holds no PEM certificate"))?;
    Ok(roots
        .into_iter()
        .fold(options.with_no_system_certificates(true), ClientOptions::with_root_certificate))
}

fn cause(error: &object_store::Error) -> String {
    let whole = error.to_string();
    if let Some((_, cause)) = CAUSES.into_iter().find(|(code, _)| whole.contains(code)) {
        return cause.into();
    }
    root_cause(error).split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect()
}
