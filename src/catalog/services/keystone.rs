//! Keystone's domains, projects, users, groups, roles and service catalog.

use super::objects::{PROJECT, USER};
use crate::catalog::{Absent, Attribute as A, Constant, Conversion, Form, IdForm, Mapping, Object, Property as P};

pub const ROLE_ASSIGNMENT: &str = "openstack_identity_role_assignment_v3";
pub const MEMBERSHIP: &str = "openstack_identity_user_membership_v3";

/// The id of the domain that every cloud has.
pub const DEFAULT_DOMAIN: &str = "default";

/// To Keystone a domain is a project with `is_domain`, and the provider knows it only so.
pub const DOMAIN: Object = Object::new("domain", PROJECT.resource).with_ids(IdForm::Hex);
pub const GROUP: Object = Object::new("group", "openstack_identity_group_v3").with_ids(IdForm::Hex);
const ROLE: Object = Object::new("role", "openstack_identity_role_v3").with_ids(IdForm::Hex);
const SERVICE: Object = Object::new("service", "openstack_identity_service_v3").with_ids(IdForm::Hex);

pub const fn identity(heat: &'static str, argument: &'static str, object: &'static Object) -> P {
    P::renamed(heat, argument).converted(Conversion::Identity(object))
}

const IN_DOMAIN: P = identity("domain", "domain_id", &DOMAIN);
/// Left to itself, Keystone would take the caller's domain.
const IN_DOMAIN_OR_DEFAULT: P = IN_DOMAIN.default(Constant::Text(DEFAULT_DOMAIN));

/// One item of `roles`.
pub const GRANT: &[P] = &[identity("role", "role_id", &ROLE), identity("project", "project_id", &PROJECT), IN_DOMAIN];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[P::NAME, P::same("description"), P::same("enabled")],
        fixed: &[("is_domain", Constant::Bool(true))],
        ..Mapping::new("OS::Keystone::Domain", DOMAIN.resource)
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            IN_DOMAIN_OR_DEFAULT,
            identity("parent", "parent_id", &PROJECT),
            P::same("enabled"),
            P::same("tags"),
        ],
        attributes: &[
            A::text("name"),
            A::new("domain_id", Form::Id),
            A::new("parent_id", Form::Id),
            A::new("enabled", Form::Bool),
            A::new("is_domain", Form::Bool),
        ],
        ..Mapping::new("OS::Keystone::Project", PROJECT.resource)
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            IN_DOMAIN_OR_DEFAULT,
            identity("default_project", "default_project_id", &PROJECT),
            P::same("enabled"),
            P::same("password").converted(Conversion::Secret),
            P::structural("email"),
            P::structural("groups"),
            P::structural("roles"),
        ],
        attributes: &[
            A::text("name"),
            A::new("domain_id", Form::Id),
            A::new("default_project_id", Form::OptionalText),
            A::new("enabled", Form::Bool),
        ],
        ..Mapping::new("OS::Keystone::User", USER.resource)
    },
    Mapping {
        properties: &[P::NAME, P::same("description"), IN_DOMAIN_OR_DEFAULT, P::structural("roles")],
        ..Mapping::new("OS::Keystone::Group", GROUP.resource)
    },
    Mapping { properties: &[P::NAME, IN_DOMAIN], ..Mapping::new("OS::Keystone::Role", ROLE.resource) },
    Mapping {
        reference: A::text("id"),
        properties: &[P::structural("user"), P::structural("roles")],
        ..Mapping::new("OS::Keystone::UserRoleAssignment", ROLE_ASSIGNMENT)
    },
    Mapping {
        reference: A::text("id"),
        properties: &[P::structural("group"), P::structural("roles")],
        ..Mapping::new("OS::Keystone::GroupRoleAssignment", ROLE_ASSIGNMENT)
    },
    Mapping {
        properties: &[P::NAME, P::same("type"), P::same("description"), P::same("enabled")],
        ..Mapping::new("OS::Keystone::Service", SERVICE.resource)
    },
    Mapping {
        properties: &[
            P::NAME,
            P::id("service", "service_id", &SERVICE),
            P::renamed("region", "endpoint_region").when_absent(Absent::Loss),
            P::same("interface"),
            P::same("url"),
        ],
        ..Mapping::new("OS::Keystone::Endpoint", "openstack_identity_endpoint_v3")
    },
];
