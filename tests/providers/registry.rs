//! A registry on loopback, with a certificate from `openssl` and signatures from `gpg`.

use std::collections::HashMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::support::{listen, platform, respond};

pub const TOKEN: &str = "hunter2";
pub const PROGRAM: &str = "terraform-provider-thing_v1";

/// Serves `acme/thing`. Its pages need [`TOKEN`], and its files refuse it.
pub struct Registry {
    pub host: String,
    /// Has `authority.pem`, and is the home of `gpg`.
    pub folder: TempDir,
    pub pages: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    versions: Vec<serde_json::Value>,
    /// The armored keys that the next release names.
    pub keys: Vec<String>,
}

fn tool(folder: &Path, line: &str) -> Vec<u8> {
    let mut words = line.split(' ');
    let output =
        Command::new(words.next().unwrap()).args(words).env("GNUPGHOME", folder).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn tls(folder: &Path) -> Arc<rustls::ServerConfig> {
    let new = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    tool(folder, &format!("{new} -subj /CN=authority -keyout authority.key -out authority.pem"));
    let leaf =
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA authority.pem -CAkey authority.key";
    tool(folder, &format!("{new} -subj /CN=registry {leaf} -keyout server.key -out server.pem"));
    let certificate = CertificateDer::from_pem_file(folder.join("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
    #[expect(deprecated, reason = "it is the one that the product has")]
    let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    builder.with_single_cert(vec![certificate], key).unwrap().into()
}

pub fn archive(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

impl Registry {
    /// With one key, which signs.
    pub fn start(algorithm: &str) -> Self {
        let (folder, pages) = (tempfile::tempdir().unwrap(), Arc::<Mutex<HashMap<_, Vec<u8>>>>::default());
        let (config, served) = (tls(folder.path()), Arc::clone(&pages));
        let address = listen(move |stream| {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(Arc::clone(&config)).unwrap(), stream);
            respond(&mut stream, |path, headers| {
                let has_token = headers.iter().any(|header| header.ends_with(&format!("Bearer {TOKEN}")));
                served.lock().unwrap().get(path).filter(|_| has_token != path.starts_with("/files/")).cloned()
            });
        });
        let mut registry = Self { host: address.to_string(), folder, pages, versions: Vec::new(), keys: Vec::new() };
        registry.serve("/.well-known/terraform.json", json!({"providers.v1": "/v1/"}).to_string());
        registry.gpg(&format!("--quick-generate-key publisher {algorithm} sign"));
        registry.keys = vec![registry.exported()];
        registry
    }

    pub fn gpg(&self, arguments: &str) -> Vec<u8> {
        tool(self.folder.path(), &format!("gpg --batch --yes --pinentry-mode=loopback --passphrase= {arguments}"))
    }

    pub fn exported(&self) -> String {
        String::from_utf8(self.gpg("--armor --export publisher")).unwrap()
    }

    pub fn fingerprint(&self) -> String {
        let listing = String::from_utf8(self.gpg("--with-colons --list-keys publisher")).unwrap();
        listing.lines().find_map(|line| line.strip_prefix("fpr:")).unwrap().trim_matches(':').to_owned()
    }

    pub fn source(&self) -> String {
        format!("{}/acme/thing", self.host)
    }

    pub fn serve(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.pages.lock().unwrap().insert(path.to_owned(), content.into());
    }

    pub fn publish(&mut self, version: &str) {
        self.publish_as(version, "5.0", archive(&[(PROGRAM, version), ("docs/LICENSE", "")]));
    }

    pub fn publish_as(&mut self, version: &str, protocol: &str, archive: Vec<u8>) {
        let (name, hash) = (format!("thing_{}.zip", platform()), hex::encode(Sha256::digest(&archive)));
        let sums = format!("{hash}  {name}\n{}  thing_plan9_mips.zip\n", hex::encode(Sha256::digest(version)));
        fs::write(self.folder.path().join("sums"), &sums).unwrap();
        let files = format!("/files/{version}");
        self.serve(&format!("{files}/signature"), self.gpg("--output=- --detach-sign sums"));
        self.serve(&format!("{files}/sums"), sums);
        self.serve(&format!("{files}/archive"), archive);

        let platform = platform();
        let (os, arch) = platform.split_once('_').unwrap();
        let keys: Vec<_> = self.keys.iter().map(|key| json!({"ascii_armor": key})).collect();
        let release = json!({
            "protocols": [protocol], "os": os, "arch": arch, "filename": name, "shasum": hash,
            "download_url": format!("https://{}{files}/archive", self.host),
            "shasums_url": format!("{files}/sums"),
            "shasums_signature_url": format!("{files}/signature"),
            "signing_keys": {"gpg_public_keys": keys},
        });
        self.serve(&format!("/v1/acme/thing/{version}/download/{os}/{arch}"), release.to_string());
        self.versions.push(json!({"version": version, "protocols": [protocol]}));
        self.serve("/v1/acme/thing/versions", json!({"versions": self.versions}).to_string());
    }
}

impl Drop for Registry {
    /// Ends the agent that `gpg` started for this folder.
    fn drop(&mut self) {
        tool(self.folder.path(), "gpgconf --kill gpg-agent");
    }
}
