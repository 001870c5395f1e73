//! The admin key and the server key, on which all the processes that share a store must agree.
//!
//! A shared store keeps a key that was generated, so that every process gets the same. Of a key that was set it
//! keeps only the digest, so that a process which was not given it stops rather than make up its own.

use sha2::{Digest, Sha256};

use crate::settings::{ControlSettings, Secret};
use crate::startup::error::OpenError;
use crate::startup::folder::DataFolder;
use crate::startup::marker;
use crate::store::durable::{Durable, Tx};
use crate::system::random;

/// The first byte of a record.
const WHOLE: u8 = b'k';
const DIGEST: u8 = b'd';

/// Gives the admin key and the server key. `shared` is the durable store, if other processes may serve from it.
pub(crate) async fn settle(
    settings: &ControlSettings,
    folder: &DataFolder,
    shared: Option<&dyn Durable>,
) -> Result<[Secret; 2], OpenError> {
    let mut tx = match shared {
        Some(durable) => Some(durable.write().await?),
        None => None,
    };
    let admin = key("admin", settings.admin_key.as_ref(), folder, &mut tx).await?;
    let server = key("server", settings.server_key.as_ref(), folder, &mut tx).await?;
    if admin == server {
        return Err(OpenError::BadSetting("the admin key and the server key must differ".into()));
    }
    if let Some(tx) = tx {
        tx.commit().await?;
    }
    Ok([admin, server].map(Secret::from))
}

async fn key(
    name: &str,
    given: Option<&Secret>,
    folder: &DataFolder,
    shared: &mut Option<Box<dyn Tx>>,
) -> Result<String, OpenError> {
    let record_name = format!("{name}_key");
    if let Some(given) = given {
        let key = checked(name, given.expose().into(), "")?;
        if let Some(tx) = shared {
            if !matches(&tx.secret(&record_name, &digest(&key)).await?, &key) {
                tracing::warn!("the {name} key has changed: give every api process the new one");
            }
            tx.put_secret(&record_name, &digest(&key)).await?;
        }
        return Ok(key);
    }
    let source = format!(" in {}", folder.key_file(name).display());
    let filed = folder.read_key(name)?.map(|key| checked(name, key, &source)).transpose()?;
    // A shared store has the key, or refuses below.
    if filed.is_none() && shared.is_none() && marker::had_key_file(folder.path(), name)? {
        return Err(OpenError::Damaged(format!(
            "{} is missing: put it back or set HEXSHARD_{}. To have a new key made, delete {}",
            folder.key_file(name).display(),
            record_name.to_uppercase(),
            marker::path(folder.path()).display()
        )));
    }
    let mut key = filed.clone().unwrap_or_else(random::key);
    if let Some(tx) = shared {
        let record = tx.secret(&record_name, &whole(&key)).await?;
        match record.split_first() {
            _ if matches(&record, &key) => {}
            Some((&WHOLE, theirs)) if filed.is_none() => key = String::from_utf8_lossy(theirs).into(),
            _ => {
                let (setting, file) = (record_name.to_uppercase(), folder.key_file(name));
                return Err(OpenError::BadSetting(format!(
                    "the {name} key of this database is not in {}: set HEXSHARD_{setting} to it, or to a new one",
                    file.display()
                )));
            }
        }
    }
    if filed.is_none() {
        folder.write_key(name, &key)?;
    }
    Ok(key)
}

fn checked(name: &str, key: String, source: &str) -> Result<String, OpenError> {
    if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        let rule = "must be ASCII letters, digits and punctuation, with no spaces, and not empty";
        return Err(OpenError::BadSetting(format!("the {name} key{source} {rule}")));
    }
    Ok(key)
}

fn whole(key: &str) -> Vec<u8> {
    [&[WHOLE], key.as_bytes()].concat()
}

fn digest(key: &str) -> Vec<u8> {
    [&[DIGEST], &Sha256::digest(key)[..]].concat()
}

fn matches(record: &[u8], key: &str) -> bool {
    record == whole(key) || record == digest(key)
}
