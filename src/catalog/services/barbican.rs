//! Barbican's secrets, containers and orders. Heat refers to each by its URL, and the provider's `id` is a UUID.

use crate::catalog::{Absent, Attribute as A, Constant, Conversion, Mapping, Property as P};

const EXPIRATION: P = P::same("expiration").converted(Conversion::Timestamp);

/// The properties of a certificate or RSA container. Barbican's name for each secret is that without `_ref`.
pub const CONTAINED: [&str; 5] =
    ["certificate_ref", "public_key_ref", "private_key_ref", "private_key_passphrase_ref", "intermediates_ref"];

/// The properties of an order that go into its `meta` block.
pub const ORDER_META: &[P] = &[
    P::same("name"),
    P::same("algorithm").when_absent(Absent::Loss),
    P::same("bit_length").when_absent(Absent::Loss),
    P::same("payload_content_type"),
    EXPIRATION,
];

const fn container(heat: &'static str) -> Mapping {
    Mapping {
        reference: A::text("container_ref"),
        attributes: const { &[A::text("container_ref"), A::text("status"), A::structural("secret_refs")] },
        ..Mapping::new(heat, "openstack_keymanager_container_v1")
    }
}

pub const TYPES: &[Mapping] = &[
    Mapping {
        reference: A::text("secret_ref"),
        properties: &[
            P::same("name"),
            P::same("secret_type"),
            P::same("algorithm"),
            P::same("bit_length"),
            P::same("mode"),
            EXPIRATION,
            // The provider always sends a payload, and Barbican refuses an empty one.
            P::same("payload").converted(Conversion::Secret).when_absent(Absent::Loss),
            P::same("payload_content_type").default(Constant::Text("text/plain")),
            P::same("payload_content_encoding"),
        ],
        attributes: &[A::text("status"), A::structural("decrypted_payload")],
        ..Mapping::new("OS::Barbican::Secret", "openstack_keymanager_secret_v1")
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::blocks("secrets", "secret_refs", &[P::same("name"), P::renamed("ref", "secret_ref")]),
        ],
        fixed: &[("type", Constant::Text("generic"))],
        ..container("OS::Barbican::GenericContainer")
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::structural("certificate_ref"),
            P::structural("private_key_ref"),
            P::structural("private_key_passphrase_ref"),
            P::structural("intermediates_ref"),
        ],
        fixed: &[("type", Constant::Text("certificate"))],
        ..container("OS::Barbican::CertificateContainer")
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::structural("public_key_ref"),
            P::structural("private_key_ref"),
            P::structural("private_key_passphrase_ref"),
        ],
        fixed: &[("type", Constant::Text("rsa"))],
        ..container("OS::Barbican::RSAContainer")
    },
    Mapping {
        reference: A::text("order_ref"),
        properties: &[
            P::same("type").converted(Conversion::OneOf(&["key", "asymmetric"])),
            P::structural("name"),
            P::structural("algorithm"),
            P::structural("bit_length"),
            P::structural("payload_content_type"),
            P::structural("expiration"),
            P::structural("mode"),
        ],
        attributes: &[A::text("order_ref"), A::text("secret_ref"), A::text("container_ref"), A::text("status")],
        ..Mapping::new("OS::Barbican::Order", "openstack_keymanager_order_v1")
    },
];
