//! Why a request has no usable answer.

use std::{fmt, io};

#[derive(Clone, Debug)]
pub enum Failure {
    /// No complete answer came, or the server asked for a pause. This is retried.
    Unreachable(String),
    /// The server refused these credentials. The message names the permission that the request needs.
    Denied(String),
    /// The request cannot succeed, for another reason.
    Refused(String),
    /// The answer made no sense.
    Garbled(String),
    TooLarge(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreachable(cause)
        | Self::Denied(cause)
        | Self::Refused(cause)
        | Self::Garbled(cause)
        | Self::TooLarge(cause)) = self;
        f.write_str(cause)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Unreachable(format!("the server's answer broke off: {error}"))
    }
}
