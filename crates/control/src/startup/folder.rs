//! The data folder: its lock and its key files.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::startup::error::OpenError;

pub(crate) const LOCK_FILE: &str = "hexshard.lock";

pub(crate) struct DataFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl DataFolder {
    /// Makes it if need be.
    pub(crate) fn open(path: &Path) -> Result<Self, OpenError> {
        let folder = Self { path: path.into(), lock: None };
        let trial = fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path));
        trial.map_err(|cause| folder.unwritable(cause))?;
        Ok(folder)
    }

    /// For the one process that may write to SQLite. The operating system lets go however that process ends.
    pub(crate) fn lock(mut self) -> Result<Self, OpenError> {
        let lock = private_file().open(self.path.join(LOCK_FILE)).map_err(|cause| self.unwritable(cause))?;
        match lock.try_lock() {
            Ok(()) => self.lock = Some(lock),
            Err(TryLockError::WouldBlock) => return Err(OpenError::Locked(self.path.clone())),
            Err(TryLockError::Error(cause)) => return Err(self.unwritable(cause)),
        }
        Ok(self)
    }

    pub(crate) fn unlock(&self) {
        // If this fails, dropping the file does the same.
        self.lock.as_ref().map(File::unlock);
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn key_file(&self, name: &str) -> PathBuf {
        key_file(&self.path, name)
    }

    pub(crate) fn read_key(&self, name: &str) -> Result<Option<String>, OpenError> {
        let path = self.key_file(name);
        let text = path.exists().then(|| fs::read_to_string(&path)).transpose().map_err(file_error(&path))?;
        Ok(text.map(|text| text.trim().to_owned()))
    }

    pub(crate) fn write_key(&self, name: &str, key: &str) -> Result<(), OpenError> {
        let path = self.key_file(name);
        replace_file(&path, key).map_err(file_error(&path))
    }

    fn unwritable(&self, cause: io::Error) -> OpenError {
        OpenError::Unwritable { path: self.path.clone(), cause }
    }
}

impl Drop for DataFolder {
    /// Closing the file is not enough while a child that is just being started has a copy of it.
    fn drop(&mut self) {
        self.unlock();
    }
}

pub(crate) fn key_file(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.key"))
}

/// Temporary files are private, and the rename that follows means that a crash leaves no half file.
fn draft_of(path: &Path, line: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(file, "{line}")?;
    file.as_file().sync_all()?;
    Ok(file)
}

pub(crate) fn replace_file(path: &Path, line: &str) -> io::Result<()> {
    draft_of(path, line)?.persist(path)?;
    Ok(())
}

/// Does nothing if another process has made the file first.
pub(crate) fn create_file(path: &Path, line: &str) -> io::Result<()> {
    match draft_of(path, line)?.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

pub(crate) fn file_error(path: &Path) -> impl Fn(io::Error) -> OpenError {
    |cause| OpenError::File { path: path.to_owned(), cause }
}

pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true);
    options
}
