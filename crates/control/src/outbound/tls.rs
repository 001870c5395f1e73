//! The cryptography behind control's own connections.

/// Comes before any client is made. A provider that the program has installed already stays.
pub(crate) fn install_provider() {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
