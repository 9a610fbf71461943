//! The signals that one handle has taken, with the meaning that Heat gives them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::eval::{json, python};
use crate::maps::IndexMap;
use crate::model::Value;
use crate::model::wait::Format;

/// The state keeps them all.
const MOST_BYTES: usize = 1 << 20;
const LONGEST_REASON: usize = 500;

/// By id, in the order of their first arrival.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inbox(IndexMap<String, Signal>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Signal {
    status: Status,
    reason: String,
    /// As Python's JSON.
    data: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Success,
    Failure,
    /// A failure that has ended an apply, and does not end the next. It keeps its id from being given out again.
    Reported,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Malformed(&'static str),
    Full,
}

impl Inbox {
    /// From what a state keeps beside a handle. OpenTofu may have dropped that.
    pub fn restored(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub fn stored(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// A signal takes the place of an earlier one with its id. Gives a line for the log.
    /// `scrub` takes secrets out of what is shown, which must happen before that is cut short.
    pub fn take(&mut self, format: Format, body: &[u8], scrub: &dyn Fn(&str) -> String) -> Result<String, Refusal> {
        let (id, mut signal) = parse(format, body, self.0.len() + 1).map_err(Refusal::Malformed)?;
        signal.reason = shown(&scrub(&signal.reason));
        let word = if signal.status == Status::Success { "SUCCESS" } else { "FAILURE" };
        let line = format!("{word} with id {}: {}", shown(&scrub(&id)), signal.reason);
        let mut grown = self.clone();
        grown.0.insert(id, signal);
        if grown.stored().len() > MOST_BYTES {
            return Err(Refusal::Full);
        }
        *self = grown;
        Ok(line)
    }

    pub fn successes(&self) -> usize {
        self.0.values().filter(|signal| signal.status == Status::Success).count()
    }

    pub fn has_failure(&self) -> bool {
        self.0.values().any(|signal| signal.status == Status::Failure)
    }

    /// The reasons of the failures, which then count no more.
    pub fn report_failures(&mut self) -> String {
        let failed = self.0.values_mut().filter(|signal| signal.status == Status::Failure);
        let report = |signal: &mut Signal| {
            signal.status = Status::Reported;
            signal.reason.clone()
        };
        failed.map(report).collect::<Vec<_>>().join("; ")
    }

    /// A condition's `data`.
    pub fn data(&self) -> String {
        let kept = self.0.iter().filter(|(_, signal)| signal.status == Status::Success);
        object(kept.map(|(id, signal)| (id, signal.data.clone())))
    }
}

fn parse(format: Format, body: &[u8], number: usize) -> Result<(String, Signal), &'static str> {
    let mut fields = match serde_json::from_slice(body) {
        _ if body.is_empty() => Map::new(),
        Ok(Json::Null) => Map::new(),
        Ok(Json::Object(fields)) => fields,
        Ok(_) | Err(_) => return Err("the body must be a JSON object"),
    };
    let names = match format {
        Format::CloudFormation => ["Status", "Reason", "UniqueId", "Data"],
        Format::Heat | Format::Swift => ["status", "reason", "id", "data"],
    };
    let taken = names.map(|name| fields.shift_remove(name));
    match format {
        Format::CloudFormation if !fields.is_empty() || taken.contains(&None) => {
            return Err("the body must have just Status, Reason, UniqueId and Data");
        }
        Format::Heat if !fields.is_empty() => return Err("the body may have only status, reason, id and data"),
        Format::Heat | Format::CloudFormation | Format::Swift => {}
    }
    let [status, reason, id, data] = taken;
    let status = match status.as_ref().map(Json::as_str) {
        None | Some(Some("SUCCESS")) => Status::Success,
        Some(Some("FAILURE")) => Status::Failure,
        Some(_) => return Err("the status must be SUCCESS or FAILURE"),
    };
    let text = |json: Json| python::text(&plain(&json));
    let reason = reason.map_or_else(|| format!("Signal {number} received"), text);
    Ok((id.map_or_else(|| number.to_string(), text), Signal { status, reason, data: dumps(&data.unwrap_or_default()) }))
}

/// A guest's text as one line.
fn shown(text: &str) -> String {
    text.chars().take(LONGEST_REASON).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

fn plain(value: &Json) -> Value {
    json::decode(&value.to_string()).unwrap_or(Value::Null)
}

/// Python's JSON, with the keys in their own order.
fn dumps(value: &Json) -> String {
    match value {
        Json::Array(items) => format!("[{}]", items.iter().map(dumps).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => object(entries.iter().map(|(key, value)| (key, dumps(value)))),
        scalar => python::json(&plain(scalar)),
    }
}

fn object<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> String {
    let entries = entries.map(|(key, value)| format!("{}: {value}", python::json(&key.as_str().into())));
    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(format: Format, bodies: &[&str]) -> Inbox {
        let mut inbox = Inbox::default();
        bodies.iter().for_each(|body| drop(inbox.take(format, body.as_bytes(), &str::to_owned).unwrap()));
        Inbox::restored(&inbox.stored())
    }

    #[test]
    fn ids_default_to_the_count_and_a_repeated_one_counts_once() {
        let bodies = [
            "",
            r#"{"id": "z", "data": 1}"#,
            r#"{"id": "z", "data": {"b": "é", "a": [2.0]}}"#,
            "{}",
            r#"{"id": 1, "data": "x"}"#,
        ];
        let inbox = after(Format::Heat, &bodies);
        assert_eq!(inbox.successes(), 3);
        assert_eq!(inbox.data(), r#"{"1": "x", "z": {"b": "\u00e9", "a": [2.0]}, "3": null}"#);
    }

    #[test]
    fn a_reported_failure_counts_no_more_and_keeps_its_id() {
        let mut inbox = after(Format::Heat, &[r#"{"status": "FAILURE", "reason": "no\ndisk"}"#, ""]);
        assert_eq!(inbox.report_failures(), "no disk");
        inbox.take(Format::Heat, b"", &str::to_owned).unwrap();
        assert_eq!((inbox.has_failure(), inbox.data().as_str()), (false, r#"{"2": null, "3": null}"#));
    }

    #[test]
    fn each_format_refuses_what_heat_refuses() {
        let whole = r#"{"Status": "SUCCESS", "Reason": "r", "UniqueId": "u", "Data": "d"}"#;
        for (format, body, is_taken) in [
            (Format::Heat, whole, false),
            (Format::Heat, r#"{"status": "success"}"#, false),
            (Format::Heat, "[1]", false),
            (Format::Heat, "done", false),
            (Format::Swift, r#"{"other": 1}"#, true),
            (Format::CloudFormation, whole, true),
            (Format::CloudFormation, r#"{"Status": "SUCCESS"}"#, false),
        ] {
            assert_eq!(Inbox::default().take(format, body.as_bytes(), &str::to_owned).is_ok(), is_taken, "{body}");
        }
    }

    #[test]
    fn a_full_inbox_stays_as_it_was() {
        let body = format!(r#"{{"data": "{}"}}"#, "x".repeat(MOST_BYTES / 2));
        let mut inbox = after(Format::Heat, &[&body]);
        assert_eq!(
            (inbox.take(Format::Heat, body.as_bytes(), &str::to_owned), inbox.successes()),
            (Err(Refusal::Full), 1)
        );
    }
}
