//! Reading an answer: its status, its headers and its body.

use std::{
    io::{self, Read},
    time::{Duration, Instant, SystemTime},
};

use bstr::ByteSlice;
use ureq::{
    Body,
    http::{Response, Uri},
};

use super::{Failure, origin};

/// An answer may take this long, and a second more for each `SLOWEST_RATE` bytes that it brings.
pub const GRACE: Duration = Duration::from_secs(20);
const SLOWEST_RATE: u64 = 10_000;

/// Fails a body that only trickles, which no timeout on a single read would notice.
pub struct Paced<R> {
    body: R,
    started: Instant,
    bytes: u64,
}

impl<R> Paced<R> {
    pub fn new(body: R, started: Instant) -> Self {
        Self {
            body,
            started,
            bytes: 0,
        }
    }
}

impl<R: Read> Read for Paced<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.started.elapsed() > GRACE + Duration::from_secs(self.bytes / SLOWEST_RATE) {
            return Err(io::Error::other("it is too slow"));
        }
        let count = self.body.read(buffer)?;
        self.bytes += count as u64;
        Ok(count)
    }
}

/// Reads an answer that has no reason to be large.
pub fn read_small(body: &mut dyn Read) -> Result<Vec<u8>, Failure> {
    const MAX_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    body.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Failure::TooLarge(
            "the server's answer is larger than the limit of 16 MiB".to_owned(),
        ));
    }
    Ok(bytes)
}

pub fn check_status(
    response: &mut Response<Body>,
    uri: &Uri,
    permission: &str,
) -> Result<(), Failure> {
    let status = response.status();
    if status == 200 {
        return Ok(());
    }
    let answer = format!("{}{} answered {status}", origin(uri), uri.path());
    Err(match status.as_u16() {
        408 | 429 | 500.. => Failure::Unreachable(answer),
        403 if is_rate_limit(response) => Failure::Unreachable(answer + ", for a rate limit"),
        // GitHub answers 404 where a 403 would show that a private repository exists.
        401 | 403 | 404 => Failure::Denied(format!("{answer}; the token needs `{permission}`")),
        _ => Failure::Refused(answer),
    })
}

fn is_rate_limit(response: &mut Response<Body>) -> bool {
    if header(response, "retry-after").is_some() || has_used_its_quota(response) {
        return true;
    }
    // A secondary limit may be named in the message alone.
    let mut message = Vec::new();
    let body = Paced::new(response.body_mut().as_reader(), Instant::now());
    let _ = body.take(4096).read_to_end(&mut message);
    message.to_ascii_lowercase().contains_str("rate limit")
}

fn has_used_its_quota(response: &Response<Body>) -> bool {
    header(response, "x-ratelimit-remaining") == Some("0")
}

/// How long the server asks its client to wait.
pub fn retry_after(response: &Response<Body>) -> Option<Duration> {
    if let Some(wait) = seconds(response, "retry-after") {
        return Some(wait);
    }
    if !has_used_its_quota(response) {
        return None;
    }
    let reset = seconds(response, "x-ratelimit-reset")?;
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?;
    Some(reset.saturating_sub(now))
}

/// Where a redirect leads.
pub fn location(response: &Response<Body>) -> Option<&str> {
    header(response, "location").filter(|_| response.status().is_redirection())
}

fn seconds(response: &Response<Body>, name: &str) -> Option<Duration> {
    let seconds = header(response, name)?.trim().parse().ok()?;
    Some(Duration::from_secs(seconds))
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
