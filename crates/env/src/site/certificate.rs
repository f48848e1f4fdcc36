//! Trusts the certificates of a site's `ca_file`.

use std::path::Path;
use std::sync::Arc;

use coact_base::error::{Error, Result};
use coact_base::files;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

/// `openssl req -x509` marks a self-signed certificate as an authority, and the usual rules refuse such a one as a
/// server's own. So a server may also show one of the file's certificates itself.
#[derive(Debug)]
struct Trust {
    listed: Vec<CertificateDer<'static>>,
    usual: Arc<WebPkiServerVerifier>,
}

pub(super) fn trusting(path: &Path) -> Result<ClientConfig> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::new(
            format!("{} holds no usable certificate: {cause}", path.display()),
            "name a PEM file with the site's certificate, or its authority's; Windows exports one as \"Base-64 encoded\"",
        )
    };
    let text = files::read_lossy(path)?;
    let listed =
        CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>().map_err(|e| invalid(&e))?;
    let (mut roots, provider) = (RootCertStore::empty(), Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    roots.add_parsable_certificates(listed.iter().cloned());
    let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider)).build();
    let trust = Trust { listed, usual: usual.map_err(|e| invalid(&e))? };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    Ok(builder
        .map_err(|e| invalid(&e))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust))
        .with_no_client_auth())
}

/// Whether a request failed on the server's certificate. `io::Error` hides what it wraps from `source`.
pub(super) fn was_refused(error: &(dyn std::error::Error + 'static)) -> bool {
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
    matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
        || wrapped.map(|inner| inner as _).or(error.source()).is_some_and(was_refused)
}

type Checked<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        match self.listed.contains(own) {
            true => Ok(ServerCertVerified::assertion()),
            false => self.usual.verify_server_cert(own, intermediates, name, ocsp, now),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.usual.verify_tls12_signature(message, own, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        self.usual.verify_tls13_signature(message, own, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
