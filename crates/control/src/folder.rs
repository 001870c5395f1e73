//! The data folder: its lock and its key files.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::OpenError;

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
        let lock =
            private_file().open(self.path.join("hexshard.lock")).map_err(|cause| self.unwritable(cause))?;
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

    pub(crate) fn key_file(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.key"))
    }

    pub(crate) fn read_key(&self, name: &str) -> Result<Option<String>, OpenError> {
        let path = self.key_file(name);
        let text = path.exists().then(|| fs::read_to_string(&path)).transpose().map_err(file_error(&path))?;
        Ok(text.map(|text| text.trim().to_owned()))
    }

    pub(crate) fn write_key(&self, name: &str, key: &str) -> Result<(), OpenError> {
        let path = self.key_file(name);
        // Temporary files are private, and the rename means that a crash leaves no half key.
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            writeln!(file, "{key}")?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            Ok(())
        };
        write().map_err(file_error(&path))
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
