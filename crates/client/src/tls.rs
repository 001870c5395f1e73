//! The one TLS configuration. Reading the system's roots is slow, so it waits for the first secure URL.

use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};

/// Installs ring's provider, unless the program has chosen one, and gives the one in force.
pub(crate) fn install_provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    CryptoProvider::get_default().expect("a provider has just been installed").clone()
}

pub(crate) fn config() -> Arc<ClientConfig> {
    static CONFIG: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let builder = ClientConfig::builder_with_provider(install_provider())
            .with_safe_default_protocol_versions()
            .expect("a provider supports TLS 1.2 or 1.3");
        Arc::new(builder.with_root_certificates(roots).with_no_client_auth())
    });
    CONFIG.clone()
}
