//! Both ends of the supervisor's socket.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use reeve_contracts::{ApiError, ErrorCode, Result};
use tokio::net::{UnixListener, UnixSocket, UnixStream};

use crate::home::{Home, unusable};

const SOCKET: &str = "supervisor.sock";
const LOCK: &str = "supervisor.lock";

/// Makes its holder the one supervisor of a data folder. The system releases it however the process ends.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Home {
    /// Becomes this folder's supervisor; `None` if it has one. Needs a tokio runtime.
    pub fn listen(&self) -> Result<Option<(Lock, UnixListener)>> {
        self.lock_and_bind().map_err(|error| unusable(self.path(), &error))
    }

    fn lock_and_bind(&self) -> io::Result<Option<(Lock, UnixListener)>> {
        let file = File::options().create(true).append(true).mode(0o600).open(self.path().join(LOCK))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        let folder = File::open(self.path())?;
        let address = self.address(&folder);
        match fs::remove_file(&address) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let socket = UnixSocket::new_stream()?;
        socket.bind(&address)?;
        // Before listening, so that nobody else can connect in between.
        fs::set_permissions(&address, Permissions::from_mode(0o600))?;
        Ok(Some((Lock { _file: file }, socket.listen(1024)?)))
    }

    /// The bare socket, for a relay. Fails with `unavailable` if no supervisor runs.
    pub async fn dial(&self) -> Result<UnixStream> {
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset | ErrorKind::WouldBlock => {
                ApiError::new(ErrorCode::Unavailable, format!("No supervisor is running in {}.", self.path().display()))
                    .hint("It starts by itself when it is needed, or with `reeve serve`.")
            }
            _ => unusable(self.path(), &error),
        };
        let folder = File::open(self.path()).map_err(failed)?;
        let stream = UnixStream::connect(self.address(&folder)).await.map_err(failed)?;
        // The handshake may carry the user's environment.
        if stream.peer_cred().map_err(failed)?.uid() != rustix::process::geteuid().as_raw() {
            let message = format!("The supervisor in {} belongs to another user.", self.path().display());
            return Err(ApiError::new(ErrorCode::Forbidden, message).hint("Set REEVE_HOME to a folder of your own."));
        }
        Ok(stream)
    }

    /// A socket's address holds about 100 bytes, so on Linux it goes through the open folder.
    fn address(&self, folder: &File) -> PathBuf {
        if cfg!(target_os = "linux") {
            format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into()
        } else {
            self.path().join(SOCKET)
        }
    }
}
