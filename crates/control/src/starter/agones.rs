//! Starting a server by allocating one from an Agones fleet, through the allocator service's REST form.

use std::path::Path;

use reqwest::{Certificate, Client, ClientBuilder, Identity, Url};
use serde_json::json;

use super::Start;
use crate::outbound::http;
use crate::settings::StartSettings;

pub(super) struct Agones {
    client: Client,
    url: Url,
    namespace: String,
    fleet: String,
}

impl Agones {
    pub(super) fn new(url: &str, settings: &StartSettings) -> Result<Self, String> {
        let url =
            http::parse("start_agones", &format!("{}/gameserverallocation", url.trim_end_matches('/')))?;
        let fleet = settings.agones_fleet.clone().ok_or("start_agones needs a start_agones_fleet")?;
        let client = match &settings.agones_tls {
            Some(folder) => mutual_tls(http::client(&url), folder),
            None => Ok(http::client(&url)),
        };
        let client = client.and_then(|client| client.build().map_err(http::explain));
        let client = client.map_err(|cause| format!("start_agones_tls: {cause}"))?;
        Ok(Self { client, url, namespace: settings.agones_namespace.clone(), fleet })
    }

    /// The server finds its zone in its annotations. The key is not among them, as many may read those.
    pub(super) async fn allocate(&self, start: &Start, control_url: &str) -> Result<(), String> {
        let request = json!({
            "namespace": self.namespace,
            "gameServerSelectors": [{"matchLabels": {"agones.dev/fleet": self.fleet}}],
            "metadata": {"annotations": {
                "hexshard/zone-id": start.zone_id,
                "hexshard/claim-id": start.claim_id,
                "hexshard/max-players": start.max_players.to_string(),
                "hexshard/url": control_url,
            }},
        });
        let allocation = http::send("Agones", self.client.post(self.url.clone()).json(&request)).await?;
        tracing::info!(zone = %start.zone_id, ?allocation, "Agones has allocated a server");
        Ok(())
    }
}

fn mutual_tls(client: ClientBuilder, folder: &Path) -> Result<ClientBuilder, String> {
    let read = |name| {
        let path = folder.join(name);
        std::fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    };
    let identity = Identity::from_pem(&[read("tls.crt")?, read("tls.key")?].join(&b'\n'));
    let identity = identity.map_err(|_| "tls.crt and tls.key must hold a certificate and its key, as PEM")?;
    let roots = Certificate::from_pem_bundle(&read("ca.crt")?).ok().filter(|roots| !roots.is_empty());
    Ok(client.identity(identity).tls_certs_only(roots.ok_or("ca.crt must hold a certificate, as PEM")?))
}
