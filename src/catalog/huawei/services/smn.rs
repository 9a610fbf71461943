//! Simple Message Notification.

use super::*;

const TOPIC_URN: Attribute = Attribute::new("topicUrn", "topic_urn");

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[needed("name", "name"), optional("displayName", "display_name")],
        attributes: &[TOPIC_URN, Attribute::NAME],
        ..Mapping::new("SMN.Topic", "huaweicloud_smn_topic")
    },
    Mapping {
        properties: &[
            needed("topicUrn", "topic_urn"),
            optional("protocol", "protocol").default(Text("email")),
            needed("endpoint", "endpoint"),
            optional("remark", "remark"),
        ],
        attributes: &[TOPIC_URN, Attribute::new("subscriptionUrn", "subscription_urn")],
        ..Mapping::new("SMN.Subscription", "huaweicloud_smn_subscription")
    },
];
