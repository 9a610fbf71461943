//! FunctionGraph.

use super::*;

const FUNCTION: Property = needed("funcId", "function_urn");
const EVENT: &str = "event_data";

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            needed("name", "name"),
            DESCRIPTION,
            needed("runtime", "runtime"),
            optional("handler", "handler").default(Text("index.handler")),
            optional("memorySize", "memory_size").default(Integer(128)),
            optional("timeout", "timeout").default(Integer(3)),
            optional("role", "agency"),
            needed("codeType", "code_type"),
            optional("codeUrl", "code_url"),
            optional("code", "func_code"),
            optional("dependencyPkg", "depend_list")
                .converted(Conversion::Listed)
                .noted("the provider takes the id of a dependency's version here"),
            optional("environment.variables", "user_data").converted(Conversion::Json),
        ],
        asked: &[("app", Asked::Text)],
        attributes: &[Attribute::new("refID", "urn"), Attribute::NAME],
        ..Mapping::new("FGS.Function", "huaweicloud_fgs_function")
    },
    Mapping {
        properties: &[
            FUNCTION,
            optional("trigger_status", "status"),
            json("name", EVENT, "name").when_absent(Absent::Asked),
            json("schedule_type", EVENT, "schedule_type").default(Text("Rate")),
            json("schedule", EVENT, "schedule").when_absent(Absent::Asked),
            json("user_event", EVENT, "user_event"),
        ],
        fixed: &[("type", Text("TIMER"))],
        attributes: &[],
        ..Mapping::new("FGS.TimerEventMap", TRIGGER)
    },
    Mapping {
        properties: &[
            FUNCTION,
            structural("topicName"),
            handling("remark", "the trigger's subscription gets the remark that FunctionGraph gives it"),
        ],
        fixed: &[("type", Text("SMN"))],
        attributes: &[],
        ..Mapping::new("FGS.SmnEventMap", TRIGGER)
    },
];
