//! Releases that must not begin.

use std::fs;

use serde_json::{Value, json};
use stackport::adopt::release::{Released, Way};

use crate::heat::Heat;
use crate::mock::{Mock, shop, shop_with};
use crate::{Adoption, Script, assert_says};

fn adopted(heat: Heat) -> (Mock, Adoption) {
    let mock = Mock::start(heat);
    let adoption = Adoption::of(&mock.connect());
    (mock, adoption)
}

#[track_caller]
fn assert_untouched(mock: &Mock, adoption: &Adoption, outcome: Result<Released, String>, words: &str) {
    assert!(outcome.as_ref().is_err_and(|said| said.ends_with("The stack is as it was.")), "{words}");
    assert_says(outcome, words);
    assert!(mock.world().writes().is_empty() && !adoption.backup().exists(), "{words}");
}

#[track_caller]
fn refuses_after(change: impl FnOnce(&mut Heat), words: &str) {
    let (mock, adoption) = adopted(shop());
    change(&mut mock.world().heat);
    assert_untouched(&mock, &adoption, mock.release(&adoption, None), words);
}

/// Abandoning makes no update, so it is not refused.
#[track_caller]
fn refuses_to_retain(mut heat: Heat, words: &str) {
    heat.allows_abandon = true;
    let (mock, adoption) = adopted(heat);
    assert_untouched(&mock, &adoption, mock.release(&adoption, Some(Way::Retain)), words);
    mock.release(&adoption, None).unwrap();
}

fn retains(heat: Heat) {
    let (mock, adoption) = adopted(heat);
    assert_eq!(mock.release(&adoption, None).unwrap().way, Some(Way::Retain));
}

fn group(kind: &str, mut properties: Value) -> Heat {
    let member = if kind == "ResourceGroup" { "resource_def" } else { "resource" };
    properties[member] = json!({"type": "OS::Neutron::Port"});
    shop_with(json!({"type": format!("OS::Heat::{kind}"), "properties": properties}))
}

fn with_registry(mut heat: Heat, registry: Value) -> Heat {
    heat.stack("s").environment["resource_registry"] = registry;
    heat
}

#[test]
fn the_stack_must_be_the_adopted_one_as_it_was() {
    refuses_after(|heat| heat.stacks.clear(), "there is no stack `shop`");
    refuses_after(|heat| heat.stack("s").status = "UPDATE_IN_PROGRESS".into(), "wait until Heat has finished");
    refuses_after(|heat| heat.stack("s.nodes").updated = Some("today".into()), "has been updated since the adoption");
    refuses_after(|heat| drop(heat.stack("s").resources.remove("net")), "`net` has left the stack `shop`");
    let replace = |heat: &mut Heat| heat.stack("s.nodes.0").resources.get_mut("disk").unwrap().id = "other".into();
    refuses_after(replace, "`disk` of the stack `shop-s.nodes.0` is new or replaced");
    let rebuild = |heat: &mut Heat| {
        let stack = heat.stacks.remove("s").unwrap();
        heat.stacks.insert("t".into(), stack);
    };
    refuses_after(rebuild, "`shop` is now another stack than the adopted s");
}

#[test]
fn the_folder_must_hold_an_adoption_whose_plan_is_empty() {
    let (mock, mut adoption) = adopted(shop());
    let differs = adoption.script(&|| Some("the plan is not empty".into()));
    assert_untouched(&mock, &adoption, adoption.release_with(&mock.connect(), None, differs), "the plan is not empty");
    let mut short = adoption.script(&|| None);
    short.addresses.retain(|address| address != "s.net");
    assert_untouched(&mock, &adoption, adoption.release_with(&mock.connect(), None, short), "no longer has s.net");
    adoption.record.stack_name = "depot".into();
    assert_untouched(&mock, &adoption, mock.release(&adoption, None), "of the stack `depot`, not of `shop`");
}

#[test]
fn the_user_must_agree_to_the_stack_as_it_then_is() {
    let (mock, mut adoption) = adopted(shop());
    adoption.record.resources.iter_mut().take(2).for_each(|resource| resource.addresses.clear());
    let release = |answer| adoption.release_with(&mock.connect(), None, Script { answer, ..adoption.script(&|| None) });
    let declined =
        release(&|asked| Err(format!("not {} in {} with {:?}", asked.resources, asked.stacks, asked.unmanaged)));
    assert_untouched(&mock, &adoption, declined, r#"not 6 in 3 with ["net (OS::Neutron::Net s.net)"]"#);
    let update = |_: &_| {
        mock.world().heat.stack("s.nodes").updated = Some("meanwhile".into());
        Ok(())
    };
    assert_untouched(&mock, &adoption, release(&update), "has been updated since");
}

#[test]
fn a_backup_is_never_overwritten() {
    let (mock, mut adoption) = adopted(shop());
    fs::write(adoption.backup(), "{").unwrap();
    assert_says(mock.release(&adoption, None), "is damaged");
    fs::remove_file(adoption.backup()).unwrap();
    mock.release(&adoption, None).unwrap();
    adoption.record.stacks[0].updated = Some("later".into());
    assert_says(mock.release(&adoption, None), "is from another adoption");
}

#[test]
fn snapshots_and_delete_hooks_stop_either_way() {
    for allows_abandon in [true, false] {
        let snapshot = |heat: &mut Heat| (heat.allows_abandon, heat.stack("s").has_snapshot) = (allows_abandon, true);
        refuses_after(snapshot, "has snapshots");
    }
    let hook = json!({"resources": {"nodes": {"*": {"hooks": ["pre-delete"]}}}});
    refuses_after(|heat| *heat = with_registry(shop(), hook), "has a delete hook");
    let (mock, adoption) = adopted(shop());
    assert_untouched(&mock, &adoption, mock.release(&adoption, Some(Way::Abandon)), "does not allow abandoning");
}

#[test]
fn retain_refuses_what_any_update_would_act_on() {
    let of_type = |kind| shop_with(json!({"type": kind}));
    refuses_to_retain(of_type("OS::Heat::SoftwareDeployment"), "which may act on any update");
    refuses_to_retain(of_type("Vendor::Thing"), "of the type Vendor::Thing");
    refuses_to_retain(with_registry(of_type("OS::Nova::X"), json!({"OS::Nova::X": "OS::Heat::Stack"})), "Heat::Stack");
    retains(with_registry(of_type("My::Net"), json!({"My::*": "OS::Neutron::*"})));
    let port = json!({"type": "OS::Neutron::Port", "properties": {"replacement_policy": "REPLACE_ALWAYS"}});
    refuses_to_retain(shop_with(port), "REPLACE_ALWAYS");
    refuses_to_retain(with_registry(shop(), json!({"resources": {"*": {"hooks": "pre-update"}}})), "update hook");
    let forbidden = json!({"resources": {"net": {"restricted_actions": ["update"]}}});
    refuses_to_retain(with_registry(shop(), forbidden), "forbids updates");
}

#[test]
fn retain_refuses_a_stack_whose_members_any_update_would_delete() {
    let scaling = |desired| group("AutoScalingGroup", json!({"desired_capacity": desired}));
    refuses_to_retain(scaling(json!(2)), "has a size of 1, and any update sets that to its `desired_capacity`");
    refuses_to_retain(scaling(json!({"get_param": "secret"})), "`desired_capacity`");
    retains(scaling(json!({"get_param": "size"})));
    retains(scaling(Value::Null));

    let removing = |members| group("ResourceGroup", json!({"removal_policies": [{"resource_list": members}]}));
    refuses_to_retain(removing(json!(["0"])), "`removal_policies`");
    retains(removing(json!([])));
    refuses_to_retain(group("ResourceGroup", json!({"count": 0})), "to its `count`");
    refuses_to_retain(group("ResourceGroup", json!({"count": {"get_attr": ["net", "mtu"]}})), "an attribute");

    let mut edited = shop();
    edited.stack("s.nodes.0").template["resources"]["spare"] = json!({});
    refuses_to_retain(edited, "is not what its file in Heat says");
    let conditioned = |parameter: &str| {
        let mut heat = shop();
        heat.stack("s.nodes.0").template["conditions"] = json!({"c": {"equals": [{"get_param": parameter}, "x"]}});
        heat
    };
    refuses_to_retain(conditioned("net"), "decides which resources `shop-s.nodes.0` has");
    retains(conditioned("size"));
}
