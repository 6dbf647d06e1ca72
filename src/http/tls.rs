//! Which servers are trusted.

use std::path::Path;

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::Failure;

/// Trusts the certificates in this file, in place of the built-in roots.
pub fn trusting(path: &Path) -> Result<TlsConfig, Failure> {
    let unusable =
        |cause: String| Failure::Refused(format!("SSL_CERT_FILE {} {cause}", path.display()));
    let pem = std::fs::read(path).map_err(|error| unusable(format!("cannot be read: {error}")))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let Ok(PemItem::Certificate(certificate)) = item {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(unusable("holds no certificate in PEM form".to_owned()));
    }
    let roots = RootCerts::from(certificates);
    Ok(TlsConfig::builder().root_certs(roots).build())
}

pub fn is_certificate_error(error: &ureq::Error) -> bool {
    let tls_error = match error {
        ureq::Error::Rustls(error) => Some(error),
        // A handshake happens during a read or a write, which wraps its error.
        ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
        _ => None,
    };
    matches!(tls_error, Some(rustls::Error::InvalidCertificate(_)))
}
