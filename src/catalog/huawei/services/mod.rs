//! The tables, one file for each service.

mod antiddos;
mod apig;
mod cce;
mod cdn;
mod dcs;
mod dds;
mod ecs;
mod evs;
mod fgs;
mod hss;
mod iam;
mod nat;
mod obs;
mod rds;
mod sfs;
mod smn;
mod ulb;
mod vpc;

pub use cce::WORKLOADS;

use super::property::*;
use super::{Asked, Attribute, Form, Mapping, Workload};
use crate::catalog::Constant::{Bool, Integer, Text, TextList};

pub const SERVICES: &[&[Mapping]] = &[
    vpc::TYPES,
    nat::TYPES,
    ulb::TYPES,
    ecs::TYPES,
    evs::TYPES,
    obs::TYPES,
    sfs::TYPES,
    rds::TYPES,
    dcs::TYPES,
    dds::TYPES,
    cce::TYPES,
    smn::TYPES,
    fgs::TYPES,
    apig::TYPES,
    iam::TYPES,
    cdn::TYPES,
    antiddos::TYPES,
    hss::TYPES,
];

const TRIGGER: &str = "huaweicloud_fgs_function_trigger";
const CDN_DOMAIN: &str = "huaweicloud_cdn_domain";

/// The types whose properties are not known well enough to convert, and what most likely does their work.
pub const UNCONVERTED: &[(&str, &str)] = &[
    ("AOS.Batch", "count"),
    ("CCE.Addon.AutoScaler", "huaweicloud_cce_addon"),
    ("CCI.Namespace", "huaweicloud_cci_namespace"),
    ("CDN.Cache", CDN_DOMAIN),
    ("CDN.Host", CDN_DOMAIN),
    ("CDN.Https", CDN_DOMAIN),
    ("CDN.PreheatJob", "huaweicloud_cdn_cache_preheat"),
    ("CDN.Referer", CDN_DOMAIN),
    ("CDN.RefreshJob", "huaweicloud_cdn_cache_refresh"),
    ("CDN.Source", CDN_DOMAIN),
    ("DBSS.Instance", "huaweicloud_dbss_instance"),
    ("DIS.Stream", "huaweicloud_dis_stream"),
    ("FGS.ApigEventMap", TRIGGER),
    ("FGS.CtsEventMap", TRIGGER),
    ("FGS.DisEventMap", TRIGGER),
    ("FGS.DmsEventMap", TRIGGER),
    ("FGS.LtsEventMap", TRIGGER),
    ("FGS.ObsEventMap", TRIGGER),
    ("IAM.Agency", "huaweicloud_identity_agency"),
    ("MRS.Cluster", "huaweicloud_mapreduce_cluster"),
    ("SCM.Cert", "huaweicloud_scm_certificate"),
    ("WAF.service", "huaweicloud_waf_cloud_instance"),
];
