//! Where each service is, by the catalog that comes with a token.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserialize;

use super::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Compute,
    Identity,
    LoadBalancer,
    Network,
    Orchestration,
    Share,
    Volume,
}

#[derive(Default, Deserialize)]
pub struct Catalog(Vec<Listed>);

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "type")]
    kind: String,
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    interface: String,
    region: Option<String>,
    region_id: Option<String>,
    url: String,
}

impl Service {
    /// Its name, its types in a catalog with the best first, and the version that a catalog may leave out.
    fn facts(self) -> (&'static str, &'static [&'static str], Option<&'static str>) {
        match self {
            Self::Compute => ("Nova", &["compute"], None),
            Self::Identity => ("Keystone", &["identity"], Some("/v3")),
            Self::LoadBalancer => ("Octavia", &["load-balancer"], Some("/v2.0")),
            Self::Network => ("Neutron", &["network"], Some("/v2.0")),
            Self::Orchestration => ("Heat", &["orchestration"], None),
            Self::Share => ("Manila", &["sharev2", "shared-file-system"], None),
            Self::Volume => ("Cinder", &["volumev3", "block-storage", "volumev2"], None),
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().0)
    }
}

impl Catalog {
    /// With the API's version, and no slash at the end.
    pub fn address(&self, service: Service, interface: &str, region: Option<&str>) -> Result<String, Error> {
        let (_, kinds, version) = service.facts();
        let listed = kinds.iter().flat_map(|kind| self.0.iter().filter(move |listed| listed.kind == *kind));
        let endpoints: Vec<_> = listed
            .flat_map(|listed| &listed.endpoints)
            .filter(|endpoint| endpoint.interface == interface)
            .filter(|endpoint| region.is_none() || endpoint.region() == region)
            .collect();
        let regions: BTreeSet<_> = endpoints.iter().filter_map(|endpoint| endpoint.region()).collect();
        if regions.len() > 1 {
            let regions = Vec::from_iter(regions).join(", ");
            return Err(Error::Settings(format!(
                "{service} is in several regions; set OS_REGION_NAME to one of {regions}"
            )));
        }
        let url = endpoints.first().map(|endpoint| endpoint.url.trim_end_matches('/')).ok_or_else(|| {
            let place = region.map(|region| format!(" in the region `{region}`")).unwrap_or_default();
            Error::Settings(format!("the cloud's catalog has no {interface} endpoint of {service}{place}"))
        })?;
        let Some(version) = version else { return Ok(url.to_owned()) };
        let bare = ["/v2", "/v2.0", "/v3"].into_iter().find_map(|version| url.strip_suffix(version));
        Ok(format!("{}{version}", bare.unwrap_or(url)))
    }
}

impl Endpoint {
    fn region(&self) -> Option<&str> {
        self.region_id.as_deref().or(self.region.as_deref())
    }
}
