//! Optional bearer tokens.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use super::{Problem, ProblemCause, Service, Settings};

/// Digests of the tokens, so that comparing takes as long whatever their lengths.
pub(super) struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    /// A setting that is given and holds no token is an error: a blank secret must not open the
    /// service.
    pub(super) fn load(settings: &Settings) -> io::Result<Self> {
        let mut digests = Vec::new();
        if let Some(list) = &settings.tokens {
            digests.extend(digest_each(list.split([',', '\n']), "--tokens (TF2CFN_TOKENS)")?);
        }
        if let Some(path) = &settings.tokens_file {
            let name = path.display().to_string();
            let text = std::fs::read_to_string(path)
                .map_err(|error| io::Error::other(format!("{name} cannot be read: {error}")))?;
            digests.extend(digest_each(text.lines().filter(|line| !line.starts_with('#')), &name)?);
        }
        Ok(Self(digests))
    }

    pub(super) fn are_required(&self) -> bool {
        !self.0.is_empty()
    }

    fn hold(&self, token: &str) -> bool {
        let offered = Sha256::digest(token);
        self.0
            .iter()
            .fold(Choice::from(0), |found, digest| found | digest.ct_eq(offered.as_slice()))
            .into()
    }
}

fn digest_each<'a>(
    tokens: impl Iterator<Item = &'a str>,
    origin: &str,
) -> io::Result<Vec<[u8; 32]>> {
    let tokens = tokens.map(str::trim).filter(|token| !token.is_empty());
    let digests: Vec<_> = tokens.map(|token| Sha256::digest(token).into()).collect();
    if digests.is_empty() {
        return Err(io::Error::other(format!(
            "{origin} holds no token. Add one, or drop the setting."
        )));
    }
    Ok(digests)
}

/// Refuses a request before its body is read.
pub(super) async fn require(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = header
        .and_then(|text| text.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if service.tokens.are_required()
        && !bearer.is_some_and(|(_, token)| service.tokens.hold(token.trim()))
    {
        let detail = "The token is missing or wrong. Send `Authorization: Bearer <token>`.";
        return Err(Problem::new(ProblemCause::Unauthorized, detail));
    }
    Ok(next.run(request).await)
}
