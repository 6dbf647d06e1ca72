//! The one HTTP client: timeouts, retries, redirects, proxies and TLS.

use std::{
    cell::{Cell, OnceCell, RefCell},
    fmt,
    io::{self, Read},
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use foldhash::HashMap;
use ureq::{
    Agent, Body,
    http::{self, Response, Uri},
    tls::{PemItem, RootCerts, TlsConfig, parse_pem},
};

/// How long a server may stay silent. Git sends a keep-alive every five seconds while it packs.
const SILENCE: Duration = Duration::from_secs(10);
/// The time that one run may lose to failed attempts. A full run is better than a long wait.
const PATIENCE: Duration = Duration::from_secs(24);
/// What another server still gets once the patience is spent.
const LAST_CHANCE: Duration = Duration::from_secs(3);
/// An answer may take this long, and a second more for each `SLOWEST_RATE` bytes that it brings.
const GRACE: Duration = Duration::from_secs(20);
const SLOWEST_RATE: u64 = 10_000;
const LONGEST_TRANSFER: Duration = Duration::from_secs(300);
const BACKOFF: [Duration; 3] = [
    Duration::from_millis(200),
    Duration::from_millis(600),
    Duration::from_millis(1800),
];
const MAX_REDIRECTS: usize = 5;

#[derive(Clone, Debug)]
pub enum Failure {
    /// No complete answer came. This is retried.
    Unreachable(String),
    /// The server said no.
    Refused(String),
    /// The answer made no sense.
    Garbled(String),
    TooLarge(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreachable(cause)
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

pub struct Request<'a> {
    pub url: &'a str,
    /// Sent only to the scheme, host and port of `url`, wherever a redirect leads.
    pub authorization: Option<&'a str>,
    pub headers: &'a [(&'a str, &'a str)],
    /// With a body the request is a POST.
    pub body: Option<&'a [u8]>,
}

#[derive(Default)]
pub struct Http {
    /// Replaces the built-in root certificates.
    cert_file: Option<PathBuf>,
    /// For HTTP and for HTTPS, which alone needs the certificates read.
    agents: [OnceCell<Result<Agent, Failure>>; 2],
    lost: Cell<Duration>,
    /// Servers that were given up on, so that later requests fail at once.
    down: RefCell<HashMap<String, Failure>>,
}

impl Http {
    pub fn new(cert_file: Option<PathBuf>) -> Self {
        Self {
            cert_file,
            ..Self::default()
        }
    }

    /// Sends the request and has `read` take the answer, trying again while the server is unreachable.
    pub fn exchange<T>(
        &self,
        request: &Request,
        mut read: impl FnMut(&mut dyn Read) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let uri = parse_uri(request.url)?;
        if let Some(failure) = self.down.borrow().get(&origin(&uri)) {
            return Err(failure.clone());
        }
        let mut backoff = BACKOFF.into_iter();
        loop {
            let started = Instant::now();
            let mut asked_wait = None;
            let attempt = self
                .follow_redirects(request, &uri)
                .and_then(|mut response| {
                    asked_wait = retry_after(&response);
                    check_status(&response, &uri, asked_wait.is_some())?;
                    read(&mut Paced {
                        body: response.body_mut().as_reader(),
                        started,
                        bytes: 0,
                    })
                });
            let Err(failure @ Failure::Unreachable(_)) = attempt else {
                return attempt;
            };
            // Time spent receiving data was not spent waiting on a dead server.
            self.lost.update(|lost| lost + started.elapsed().min(GRACE));
            let wait = backoff
                .next()
                .map(|backoff| asked_wait.unwrap_or_default().max(backoff));
            match wait
                .filter(|&wait| wait < PATIENCE.saturating_sub(self.lost.get() + LAST_CHANCE * 2))
            {
                Some(wait) => {
                    std::thread::sleep(wait);
                    self.lost.update(|lost| lost + wait);
                }
                None => {
                    self.down.borrow_mut().insert(origin(&uri), failure.clone());
                    return Err(failure);
                }
            }
        }
    }

    fn follow_redirects(&self, request: &Request, first: &Uri) -> Result<Response<Body>, Failure> {
        let mut uri = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(
                request,
                &uri,
                request
                    .authorization
                    .filter(|_| origin(&uri) == origin(first)),
            )?;
            let next = match header(&response, "location")
                .filter(|_| response.status().is_redirection())
            {
                None => return Ok(response),
                Some(path) if path.starts_with('/') => {
                    parse_uri(&format!("{}{path}", origin(&uri)))?
                }
                Some(url) => parse_uri(url)?,
            };
            if uri.scheme_str() == Some("https") && next.scheme_str() != Some("https") {
                return Err(Failure::Refused(format!(
                    "{} redirects from HTTPS to HTTP",
                    origin(&uri)
                )));
            }
            uri = next;
        }
        Err(Failure::Refused(format!(
            "{} redirects more than {MAX_REDIRECTS} times",
            origin(first)
        )))
    }

    fn send(
        &self,
        request: &Request,
        uri: &Uri,
        authorization: Option<&str>,
    ) -> Result<Response<Body>, Failure> {
        let is_secure = uri.scheme_str() == Some("https");
        let agent = self.agents[usize::from(is_secure)]
            .get_or_init(|| self.new_agent(is_secure))
            .as_ref()
            .map_err(Failure::clone)?;
        let method = if request.body.is_some() {
            "POST"
        } else {
            "GET"
        };
        let headers = request
            .headers
            .iter()
            .copied()
            .chain(authorization.map(|value| ("Authorization", value)));
        let builder = http::Request::builder().method(method).uri(uri);
        let built = headers.fold(builder, |builder, (name, value)| {
            builder.header(name, value)
        });
        let built = built.body(request.body.unwrap_or_default()).map_err(|_| {
            Failure::Refused(
                "the token holds characters that cannot be sent in a header".to_owned(),
            )
        })?;
        let silence = Some(
            PATIENCE
                .saturating_sub(self.lost.get())
                .clamp(LAST_CHANCE, SILENCE),
        );
        let timed = (agent.configure_request(built))
            .timeout_resolve(silence)
            .timeout_connect(silence)
            .timeout_recv_response(silence)
            .timeout_per_read(silence)
            .timeout_per_write(silence)
            .timeout_recv_body(Some(LONGEST_TRANSFER))
            .build();
        agent.run(timed).map_err(|error| match error.to_string() {
            cause if cause.contains("certificate") => Failure::Refused(format!(
                "{} is not trusted ({cause}); for a private CA, set SSL_CERT_FILE on the step",
                origin(uri)
            )),
            cause => Failure::Unreachable(format!("{} cannot be reached ({cause})", origin(uri))),
        })
    }

    fn new_agent(&self, is_secure: bool) -> Result<Agent, Failure> {
        let mut tls = TlsConfig::builder();
        if let Some(path) = self.cert_file.as_ref().filter(|_| is_secure) {
            let pem = std::fs::read(path).map_err(|error| {
                Failure::Refused(format!(
                    "SSL_CERT_FILE {} cannot be read: {error}",
                    path.display()
                ))
            })?;
            let certificate = |item| {
                if let Ok(PemItem::Certificate(certificate)) = item {
                    Some(certificate)
                } else {
                    None
                }
            };
            tls = tls.root_certs(RootCerts::from(parse_pem(&pem).filter_map(certificate)));
        }
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            // Some hosts speak git's protocol only to an agent whose name starts with `git/`.
            .user_agent(concat!(
                "git/2.0 (ci-router/",
                env!("CARGO_PKG_VERSION"),
                ")"
            ));
        Ok(config.build().new_agent())
    }
}

/// Fails a body that only trickles, which no timeout on a single read would notice.
struct Paced<R> {
    body: R,
    started: Instant,
    bytes: u64,
}

impl<R: Read> Read for Paced<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.started.elapsed() > GRACE + Duration::from_secs(self.bytes / SLOWEST_RATE) {
            return Err(io::Error::other("it is too slow"));
        }
        self.body
            .read(buffer)
            .inspect(|&count| self.bytes += count as u64)
    }
}

/// Reads an answer that has no reason to be large.
pub fn read_small(body: &mut dyn Read) -> Result<Vec<u8>, Failure> {
    const MAX_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    if body.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(Failure::TooLarge(
            "the server's answer is larger than the limit of 16 MiB".to_owned(),
        ));
    }
    Ok(bytes)
}

fn check_status(
    response: &Response<Body>,
    uri: &Uri,
    is_rate_limited: bool,
) -> Result<(), Failure> {
    let answer = || {
        format!(
            "{}{} answered {}",
            origin(uri),
            uri.path(),
            response.status()
        )
    };
    match response.status().as_u16() {
        200 => Ok(()),
        408 | 429 | 500.. => Err(Failure::Unreachable(answer())),
        403 if is_rate_limited => Err(Failure::Unreachable(answer())),
        401 | 403 | 404 => Err(Failure::Refused(
            answer()
                + "; the token needs `contents: read`, and for `last-success`, `actions: read`",
        )),
        _ => Err(Failure::Refused(answer())),
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds = |name| {
        header(response, name)?
            .trim()
            .parse()
            .ok()
            .map(Duration::from_secs)
    };
    let until_reset = || {
        let reset = seconds("x-ratelimit-reset")
            .filter(|_| header(response, "x-ratelimit-remaining") == Some("0"))?;
        Some(reset.saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
    };
    seconds("retry-after").or_else(until_reset)
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn parse_uri(url: &str) -> Result<Uri, Failure> {
    let uri = url
        .parse::<Uri>()
        .ok()
        .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
    uri.ok_or_else(|| Failure::Refused(format!("`{url}` is not an HTTP address")))
}

fn origin(uri: &Uri) -> String {
    let port = uri
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    format!(
        "{}://{}{port}",
        uri.scheme_str().unwrap_or_default(),
        uri.host().unwrap_or_default()
    )
}
