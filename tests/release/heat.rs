//! A small model of Heat, with the habits that make a release dangerous: a resource is deleted by the policy of its
//! own last update, an update writes nested templates anew, and a deletion reaches into nested stacks.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

pub const HIDDEN: &str = "hidden-value";

#[derive(Clone, Default, PartialEq)]
pub struct Heat {
    pub stacks: BTreeMap<String, Stack>,
    pub allows_abandon: bool,
    /// What was done to real objects.
    pub harm: Vec<String>,
    clock: u32,
}

#[derive(Clone, Default, PartialEq)]
pub struct Stack {
    pub name: String,
    pub parent: Option<String>,
    pub status: String,
    pub template: Value,
    pub environment: Value,
    pub files: Value,
    pub resources: BTreeMap<String, Resource>,
    pub has_snapshot: bool,
    pub updated: Option<String>,
    /// Why its next update or removal fails.
    pub failure: Option<&'static str>,
    reason: String,
    /// As its parent writes it.
    generated: Value,
    /// Done after the stack has been listed as in progress.
    work: Option<Work>,
}

#[derive(Clone, PartialEq)]
pub struct Resource {
    pub id: String,
    pub status: &'static str,
    /// Whether an update would find its properties changed.
    pub has_drifted: bool,
    kind: Value,
    is_retained: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Update,
    Delete,
    Abandon,
}

impl Heat {
    /// The stack `shop` with the id `s`. The id of anything in a stack is the stack's, a dot and its name.
    pub fn new(resources: Value, node: Value) -> Self {
        let node = with_version(node);
        let mut heat = Self::default();
        heat.create("s", None, with_version(json!({"resources": resources})), &node);
        heat.stack("s").name = "shop".into();
        heat
    }

    pub fn stack(&mut self, id: &str) -> &mut Stack {
        self.stacks.get_mut(id).unwrap()
    }

    fn create(&mut self, id: &str, parent: Option<&str>, template: Value, node: &Value) {
        let mut resources = BTreeMap::new();
        for (name, definition) in template["resources"].as_object().unwrap() {
            let (inner, kind) = (format!("{id}.{name}"), definition["type"].clone());
            let member = ["resource_def", "resource"].iter().find_map(|key| definition["properties"].get(key));
            let group = member.map(|member| with_version(json!({"resources": {"0": member}})));
            if let Some(nested) = group.or((kind == "node.yaml").then(|| node.clone())) {
                self.create(&inner, Some(id), nested, node);
            }
            let (status, is_retained) = ("CREATE_COMPLETE", definition["deletion_policy"] == "Retain");
            resources.insert(name.clone(), Resource { id: inner, status, has_drifted: false, kind, is_retained });
        }
        let stack = Stack {
            name: format!("shop-{id}"),
            parent: parent.map(str::to_owned),
            status: "CREATE_COMPLETE".into(),
            environment: json!({"resource_registry": {"resources": {}}}),
            files: json!({"node.yaml": node.to_string()}),
            generated: template.clone(),
            template,
            resources,
            ..Stack::default()
        };
        self.stacks.insert(id.to_owned(), stack);
    }

    /// `path` is what follows `stacks`.
    pub fn answer(&mut self, method: &str, path: &[&str], query: &str, body: &Value) -> (u16, Value) {
        let [_, id, rest @ ..] = path else { return (200, self.list(query)) };
        let allows_abandon = self.allows_abandon;
        let Some(stack) = self.stacks.get_mut(*id) else { return error(404, "The Stack could not be found.") };
        let (work, status) = match (method, rest) {
            (_, ["export" | "abandon"]) if !allows_abandon => return error(400, "Stack Abandon is not supported."),
            ("GET", _) => return (200, self.show(id, rest)),
            ("PATCH", []) => (Work::Update, "UPDATE_IN_PROGRESS"),
            ("DELETE", []) => (Work::Delete, "DELETE_IN_PROGRESS"),
            ("DELETE", ["abandon"]) => (Work::Abandon, "DELETE_IN_PROGRESS"),
            _ => return error(405, "no such request"),
        };
        assert!(stack.work.is_none(), "{id} is at work already");
        if work == Work::Update {
            assert_eq!(body["disable_rollback"], true);
            stack.template = body["template"].clone();
            stack.environment["resource_registry"]["resources"] =
                body["environment"]["resource_registry"]["resources"].clone();
        }
        (stack.work, stack.status) = (Some(work), status.into());
        (202, Value::Null)
    }

    fn list(&mut self, query: &str) -> Value {
        let pairs: Vec<_> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        let is_asked = |id: &str, stack: &Stack| {
            (stack.parent.is_none() || pairs.contains(&("show_nested", "true")))
                && (pairs.contains(&("id", id)) || pairs.contains(&("name", &stack.name)))
        };
        let asked = self.stacks.iter().filter(|(id, stack)| is_asked(id, stack));
        let listed: Vec<_> = asked.map(|(id, stack)| stack.summary(id)).collect();
        self.finish_work();
        json!({"stacks": listed})
    }

    fn show(&self, id: &str, path: &[&str]) -> Value {
        let stack = &self.stacks[id];
        let row = |(name, resource): (&String, &Resource)| {
            // The link outlives the nested stack.
            let is_stack = resource.kind == "node.yaml" || resource.kind.as_str().unwrap().ends_with("Group");
            let link = json!({"rel": "nested", "href": format!("http://heat/v1/p/stacks/x/{}", resource.id)});
            json!({
                "resource_name": name, "resource_type": resource.kind, "resource_status": resource.status,
                "physical_resource_id": resource.id, "links": Vec::from_iter(is_stack.then_some(link)),
            })
        };
        match path {
            [] => json!({"stack": stack.summary(id)}),
            ["template"] => stack.template.clone(),
            ["environment"] => stack.environment.clone(),
            ["files"] => stack.files.clone(),
            ["resources"] => json!({"resources": Vec::from_iter(stack.resources.iter().map(row))}),
            ["resources", _] => json!({"resource": {"attributes": {"value": "generated"}}}),
            ["snapshots"] => json!({"snapshots": Vec::from_iter(stack.has_snapshot.then(Map::new))}),
            _ => json!({"environment": {"parameters": {"secret": HIDDEN}}}),
        }
    }

    pub fn finish_work(&mut self) {
        let pending = self.stacks.iter_mut().filter_map(|(id, stack)| Some((id.clone(), stack.work.take()?)));
        for (id, work) in pending.collect::<Vec<_>>() {
            let stack = self.stack(&id);
            if let Some(reason) = stack.failure.take() {
                (stack.status, stack.reason) = (stack.status.replace("IN_PROGRESS", "FAILED"), reason.into());
            } else if work == Work::Update {
                self.update(&id).ok();
            } else {
                self.remove(&id, work);
            }
        }
    }

    fn update(&mut self, id: &str) -> Result<(), String> {
        self.clock += 1;
        self.stack(id).updated = Some(self.clock.to_string());
        let names: Vec<_> = self.stack(id).resources.keys().cloned().collect();
        let outcome = names.iter().try_for_each(|name| {
            self.update_resource(id, name).map_err(|reason| format!("resources.{name}: {reason}"))
        });
        let stack = self.stack(id);
        stack.status = if outcome.is_ok() { "UPDATE_COMPLETE" } else { "UPDATE_FAILED" }.into();
        stack.reason = outcome.clone().err().unwrap_or_default();
        outcome
    }

    fn update_resource(&mut self, id: &str, name: &str) -> Result<(), String> {
        let stack = self.stack(id).clone();
        let (resource, guard) = (&stack.resources[name], &stack.environment["resource_registry"]["resources"][name]);
        let is_retained = stack.template["resources"][name]["deletion_policy"] == "Retain";
        let is_stack = resource.kind == "node.yaml" || resource.kind.as_str().unwrap().ends_with("Group");
        let is_forbidden = guard["restricted_actions"].as_array().is_some_and(|all| all.contains(&json!("update")));
        if is_forbidden && (is_stack || resource.has_drifted || is_retained != resource.is_retained) {
            return Err("update is restricted for resource.".into());
        }
        if resource.has_drifted {
            self.harm.push(format!("changed {}", resource.id));
        }
        match self.stacks.get_mut(&resource.id) {
            Some(nested) => {
                nested.template = nested.generated.clone();
                nested.environment = json!({"resource_registry": {"resources": guard}});
                let outcome = self.update(&resource.id);
                outcome.inspect_err(|_| self.stack(id).resources.get_mut(name).unwrap().status = "UPDATE_FAILED")?;
            }
            None if is_stack => self.harm.push(format!("built {} again", resource.id)),
            None => {}
        }
        self.stack(id).resources.get_mut(name).unwrap().is_retained = is_retained;
        Ok(())
    }

    fn remove(&mut self, id: &str, work: Work) {
        let Some(stack) = self.stacks.remove(id) else { return self.harm.push(format!("deleted {id}")) };
        self.harm.extend(stack.has_snapshot.then(|| format!("deleted the snapshot of {id}")));
        for resource in stack.resources.values().filter(|resource| work == Work::Delete && !resource.is_retained) {
            self.remove(&resource.id, work);
        }
    }

    pub fn is_all_retained(&self) -> bool {
        self.stacks.values().flat_map(|stack| stack.resources.values()).all(|resource| resource.is_retained)
    }
}

impl Stack {
    fn summary(&self, id: &str) -> Value {
        json!({
            "id": id, "stack_name": self.name, "stack_status": self.status, "stack_status_reason": self.reason,
            "parent": self.parent, "updated_time": self.updated, "parameters": {"secret": "******", "size": "1"},
        })
    }
}

fn with_version(mut template: Value) -> Value {
    template["heat_template_version"] = "2013-05-23".into();
    template
}

pub fn error(status: u16, message: &str) -> (u16, Value) {
    (status, json!({"error": {"message": message, "traceback": HIDDEN}}))
}
