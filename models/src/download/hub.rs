//! Requests to a Hugging Face hub, and when to repeat them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use serde::Deserialize;
use ureq::http::{Response, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::expected::{Digest, Expected};
use super::{Meter, PullError, Stage};
use crate::catalog::Source;

/// Failures in a row, with no new byte between them, that end a download.
pub const ATTEMPTS: u32 = 6;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const SILENCE: Option<Duration> = Some(Duration::from_secs(20));
/// What a hub may claim for a file that has no pin.
const MAX_UNPINNED_BYTES: u64 = 1 << 30;

pub struct Hub {
    endpoint: String,
    agent: Agent,
    first_pause: Duration,
}

/// How one request went wrong.
pub enum Failure {
    Final(PullError),
    Passing { error: PullError, retry_after: Option<Duration> },
}

impl From<PullError> for Failure {
    fn from(error: PullError) -> Self {
        Self::Final(error)
    }
}

impl Failure {
    pub fn network(url: &str, reason: impl ToString) -> Self {
        Self::Passing { error: PullError::Network { url: shown(url), reason: reason.to_string() }, retry_after: None }
    }

    fn of_request(url: &str, error: ureq::Error) -> Self {
        use ureq::Error::{BadUri, Http, Io, Rustls, Tls, TooManyRedirects};
        let hopeless = match &error {
            // This is how rustls reports a certificate that is not trusted.
            Io(error) => error.kind() == io::ErrorKind::InvalidData,
            other => matches!(other, BadUri(_) | Http(_) | Rustls(_) | Tls(_) | TooManyRedirects),
        };
        match Self::network(url, error) {
            Self::Passing { error, .. } if hopeless => Self::Final(error),
            failure => failure,
        }
    }
}

/// A URL for messages, without the password that a private mirror's may hold.
pub fn shown(url: &str) -> String {
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => url.to_owned(),
    }
}

/// A repository's current commit and its files.
#[derive(Deserialize)]
struct Listing {
    sha: String,
    siblings: Vec<ListedFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedFile {
    rfilename: String,
    size: Option<u64>,
    blob_id: Option<String>,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    size: u64,
    sha256: String,
}

impl Listing {
    fn expected(&self, source: &Source, repository: &str) -> Option<Expected> {
        let file = self.siblings.iter().find(|file| file.rfilename == source.remote)?;
        let (bytes, digest) = match &file.lfs {
            Some(large) => (large.size, Digest::Sha256(large.sha256.clone())),
            None => (file.size?, Digest::GitBlob(file.blob_id.clone()?)),
        };
        Some(Expected::new(source, repository, &self.sha, bytes, digest))
            .filter(|expected| expected.is_well_formed() && bytes <= MAX_UNPINNED_BYTES)
    }
}

impl Hub {
    pub fn from_env() -> Self {
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.trim().is_empty());
        let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co");
        Self::new(endpoint, Proxy::try_from_env(), Duration::from_millis(500))
    }

    pub fn new(endpoint: &str, proxy: Option<Proxy>, first_pause: Duration) -> Self {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, which public files do not need")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .user_agent(concat!("skipline/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(SILENCE)
            .timeout_connect(SILENCE)
            .timeout_per_read(SILENCE);
        Self { endpoint: endpoint.trim().trim_end_matches('/').to_owned(), agent: config.build().into(), first_pause }
    }

    pub fn file_url(&self, file: &Expected) -> String {
        format!("{}/{}/resolve/{}/{}", self.endpoint, file.repository, file.revision, file.remote)
    }

    /// Asks for a file from byte `start` on. A server is free to send all of it instead.
    pub fn get(&self, url: &str, start: u64) -> Result<Response<Body>, Failure> {
        let mut request = self.agent.get(url);
        if start > 0 {
            request = request.header(header::RANGE, format!("bytes={start}-"));
        }
        let response = request.call().map_err(|error| Failure::of_request(url, error))?;
        let status = response.status().as_u16();
        let error = PullError::Refused { url: shown(url), status };
        match status {
            200 | 206 => Ok(response),
            408 | 429 | 500.. => {
                let seconds = header_text(&response, header::RETRY_AFTER).and_then(|text| text.parse().ok());
                Err(Failure::Passing { error, retry_after: seconds.map(Duration::from_secs) })
            }
            _ => Err(error.into()),
        }
    }

    /// Repeats `attempt` with growing pauses. An attempt that got further than any before it starts the count anew.
    pub fn persist<T>(
        &self,
        meter: &mut Meter,
        mut attempt: impl FnMut(&mut Meter) -> Result<T, Failure>,
    ) -> Result<T, PullError> {
        let (mut failures, mut furthest) = (0, meter.this_file);
        loop {
            let (error, retry_after) = match attempt(meter) {
                Ok(value) => return Ok(value),
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Passing { error, retry_after }) => (error, retry_after),
            };
            if meter.this_file > furthest {
                (failures, furthest) = (0, meter.this_file);
            }
            let pause = retry_after.unwrap_or_default().max(self.first_pause * (1 << failures));
            failures += 1;
            if failures == ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(error);
            }
            log::info!("{error}; trying again in {pause:?}");
            meter.pause(Stage::Retrying, pause)?;
        }
    }

    /// The revision and digest of each source. A repository is listed once, so its files are of one commit.
    pub fn resolve(
        &self,
        sources: &[Source],
        record: &[Expected],
        meter: &mut Meter,
    ) -> Result<Vec<Expected>, PullError> {
        let mut listings = HashMap::new();
        let mut look_up = |source: &Source, repository: &'static str| {
            let url = format!("{}/api/models/{repository}/revision/main?blobs=true", self.endpoint);
            if !listings.contains_key(repository) {
                listings.insert(repository, self.persist(meter, |_| self.listing(&url))?);
            }
            let expected = listings[repository].as_ref().and_then(|listing| listing.expected(source, repository));
            expected.ok_or_else(|| PullError::NotListed { url: shown(&url), file: source.remote.to_owned() })
        };
        let resolve = |source: &Source| {
            let mut found = Expected::known(source, record).map_or_else(|| look_up(source, source.repositories[0]), Ok);
            for repository in &source.repositories[1..] {
                if matches!(found, Err(PullError::Refused { .. } | PullError::NotListed { .. })) {
                    found = look_up(source, repository);
                }
            }
            found
        };
        sources.iter().map(resolve).collect()
    }

    /// `None` for a page that is no listing, such as a hotel's sign-in form.
    fn listing(&self, url: &str) -> Result<Option<Listing>, Failure> {
        let json = self.get(url, 0)?.body_mut().read_to_vec().map_err(|error| Failure::of_request(url, error))?;
        Ok(serde_json::from_slice(&json).ok())
    }
}

pub fn header_text(response: &Response<Body>, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}
