//! Whose tokens log players in.

use std::time::Duration;

use jsonwebtoken::{Algorithm, AlgorithmFamily};

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OidcSettings {
    /// Exactly as its tokens give it in `iss`.
    pub issuer: Option<String>,
    /// A token's `aud` must hold one of these.
    pub audience: Vec<String>,
    pub algorithms: Vec<String>,
    /// The claim that names a new player.
    pub name_claim: String,
    /// The time between fetches of the issuer's keys.
    pub refresh: Duration,
    /// How long a login can be refreshed before the issuer must vouch again.
    pub session: Duration,
    /// Whether guests and passwords are offered too.
    pub own_logins: bool,
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: None,
            audience: Vec::new(),
            algorithms: ["RS256", "ES256", "EdDSA"].map(Into::into).into(),
            name_claim: "preferred_username".into(),
            refresh: Duration::from_secs(600),
            session: Duration::from_secs(86_400),
            own_logins: true,
        }
    }
}

impl OidcSettings {
    /// The issuer and the algorithms, if there is an issuer.
    pub(crate) fn check(&self) -> Result<Option<(String, Vec<Algorithm>)>, String> {
        let Some(issuer) = &self.issuer else {
            return if self.audience.is_empty() {
                Ok(None)
            } else {
                Err("oidc_audience needs oidc_issuer".into())
            };
        };
        if self.audience.is_empty() {
            return Err(
                "oidc_issuer needs oidc_audience, or any of the issuer's applications could log in".into()
            );
        }
        // With a shared secret, whoever can read the issuer's keys could sign.
        let algorithm =
            |name: &String| name.parse().ok().filter(|it: &Algorithm| it.family() != AlgorithmFamily::Hmac);
        let algorithms = self.algorithms.iter().map(algorithm).collect::<Option<Vec<_>>>();
        let rule = "oidc_algorithms takes RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384 and EdDSA";
        Ok(Some((issuer.clone(), algorithms.filter(|all| !all.is_empty()).ok_or(rule)?)))
    }
}
