//! API Gateway.

use super::*;

const REMARK: Property = optional("remark", "description");

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[needed("name", "name"), REMARK],
        ..Mapping::new("APIG.ApiGroup", "huaweicloud_api_gateway_group")
    },
    Mapping {
        properties: &[
            needed("name", "name"),
            REMARK,
            needed("groupId", "group_id"),
            optional("type", "visibility"),
            needed("authType", "auth_type"),
            needed("reqProtocol", "request_protocol"),
            needed("reqMethod", "request_method"),
            needed("reqUri", "request_uri"),
            only("matchMode", &[Text("NORMAL")]),
            optional("cors", "cors"),
            needed("backendType", "backend_type"),
            needed("backendApi.urlDomain", "http_backend.url_domain").with("backendApi"),
            needed("backendApi.reqProtocol", "http_backend.protocol").with("backendApi"),
            needed("backendApi.reqMethod", "http_backend.method").with("backendApi"),
            needed("backendApi.reqUri", "http_backend.uri").with("backendApi"),
            optional("backendApi.timeout", "http_backend.timeout"),
            handling("backendApi.remark", "it only describes the backend, and the provider has no place for it"),
            optional("mockInfo.resultContent", "mock_backend.result_content"),
        ],
        asked: &[("example_success_response", Asked::Text)],
        ..Mapping::new("APIG.API", "huaweicloud_api_gateway_api")
    },
    Mapping {
        properties: &[
            needed("name", "name"),
            REMARK,
            needed("timeInterval", "period"),
            needed("timeUnit", "period_unit"),
            needed("apiCallLimits", "max_api_requests"),
            optional("appCallLimits", "max_app_requests"),
            optional("userCallLimits", "max_user_requests"),
        ],
        asked: &[("instance_id", Asked::Text)],
        note: Some("the provider has throttling policies only on a dedicated gateway, and AOS uses the shared one"),
        ..Mapping::new("APIG.Throttle", "huaweicloud_apig_throttling_policy")
    },
];
