//! Releases that go ahead, however they are interrupted.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use stackport::adopt::release::Way;

use crate::heat::{HIDDEN, Heat};
use crate::mock::{Fault, Mock, is_write, shop, shop_with};
use crate::{Adoption, assert_says};

fn shop_for(way: Way) -> Heat {
    let mut heat = shop();
    heat.allows_abandon = way == Way::Abandon;
    heat
}

fn adopted(way: Way) -> (Mock, Adoption) {
    let mock = Mock::start(shop_for(way));
    let adoption = Adoption::of(&mock.connect());
    mock.reset(shop_for(way), None);
    (mock, adoption)
}

#[track_caller]
fn assert_released(mock: &Mock) {
    let world = mock.world();
    assert_eq!((world.heat.stacks.len(), &*world.heat.harm, world.has_deleted_early), (0, [].as_slice(), false));
}

/// Runs until the first such request, which does nothing.
fn interrupt_at(mock: &Mock, adoption: &Adoption, request: &str) {
    let start = mock.world().heat.clone();
    mock.release(adoption, None).unwrap();
    let at = mock.world().requests.iter().position(|made| made == request).unwrap();
    fs::remove_file(adoption.backup()).unwrap();
    mock.reset(start, Some((at, Fault::Error)));
    assert_says(mock.release(adoption, None), "The release is not finished");
}

#[test]
fn the_way_is_abandon_where_the_cloud_allows_it() {
    for way in [Way::Abandon, Way::Retain] {
        let (mock, adoption) = adopted(way);
        let released = mock.release(&adoption, None).unwrap();
        assert_eq!((released.way, released.verified), (Some(way), 4));
        assert_released(&mock);
        assert_eq!(mock.release(&adoption, None).unwrap().way, None);

        let backup: Value = serde_json::from_slice(&fs::read(adoption.backup()).unwrap()).unwrap();
        assert_eq!(fs::metadata(adoption.backup()).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(backup["stack"]["template"], shop().stack("s").template);
        assert_eq!(backup["attributes"], json!({"s/extra": {"value": "generated"}}));
        assert_eq!(backup["export"].to_string().contains(HIDDEN), way == Way::Abandon);
    }
}

fn finishes_after_a_fault_at_any_request(way: Way) {
    let (mock, adoption) = adopted(way);
    mock.release(&adoption, None).unwrap();
    let requests = mock.world().requests.clone();
    let first_write = requests.iter().position(|request| is_write(request)).unwrap();
    let mut resumed = Vec::new();
    for (at, request) in requests.iter().enumerate() {
        let faults = [Fault::Error, Fault::LostAnswer, Fault::Lockout];
        for fault in faults.into_iter().take(if is_write(request) { faults.len() } else { 1 }) {
            fs::remove_file(adoption.backup()).ok();
            mock.reset(shop_for(way), Some((at, fault)));
            let outcome = mock.release(&adoption, None);
            if !adoption.backup().exists() {
                assert_says(outcome, if at == 0 { "Keystone answered" } else { "The stack is as it was." });
                assert!(at < first_write && mock.world().heat == shop_for(way), "{request}");
                continue;
            }
            assert_says(outcome, "The same command goes on");
            // A run goes by what Heat holds, so one try from each such state says it all.
            let state = mock.world().heat.clone();
            if resumed.contains(&state) {
                continue;
            }
            resumed.push(state);
            mock.world().is_locked_out = false;
            assert_eq!(mock.release(&adoption, None).err(), None, "after {fault:?} at {at}, {request}");
            assert_released(&mock);
        }
    }
}

#[test]
fn an_abandon_finishes_after_a_fault_at_any_request() {
    finishes_after_a_fault_at_any_request(Way::Abandon);
}

#[test]
fn a_release_by_retain_finishes_after_a_fault_at_any_request() {
    finishes_after_a_fault_at_any_request(Way::Retain);
}

#[test]
fn an_update_that_would_change_a_resource_is_not_made() {
    for (stack, resource) in [("s", "net"), ("s.nodes.0", "server")] {
        let (mock, adoption) = adopted(Way::Retain);
        mock.world().heat.stack(stack).resources.get_mut(resource).unwrap().has_drifted = true;
        assert_says(mock.release(&adoption, None), &format!("resources.{resource}: update is restricted"));
        assert_says(mock.release(&adoption, None), "`enable_stack_abandon`");
        assert_eq!(mock.world().heat.stacks.len(), 3);
        mock.world().heat.allows_abandon = true;
        mock.release(&adoption, None).unwrap();
        assert_released(&mock);
    }
}

#[test]
fn a_resource_is_retained_after_those_whose_attributes_it_reads() {
    let reader = json!({"type": "OS::Neutron::Net", "properties": {"name": {"get_attr": ["nodes", "refs"]}}});
    let mock = Mock::start(shop_with(reader));
    mock.release(&Adoption::of(&mock.connect()), None).unwrap();
    assert_released(&mock);
    // The rehearsal, and then `net`, `nodes` and the reader.
    assert_eq!(mock.world().requests.iter().filter(|request| *request == "PATCH /heat/stacks/shop/s").count(), 4);
}

#[test]
fn a_policy_that_an_update_left_half_set_is_not_trusted() {
    let (mock, adoption) = adopted(Way::Retain);
    interrupt_at(&mock, &adoption, "PATCH /heat/stacks/shop-s.nodes.0/s.nodes.0");
    for name in ["server", "disk"] {
        mock.world().heat.stack("s.nodes.0").template["resources"][name]["deletion_policy"] = "Retain".into();
    }
    for status in ["UPDATE_FAILED", "CHECK_COMPLETE"] {
        mock.world().heat.stack("s.nodes.0").status = status.into();
        assert_says(mock.release(&adoption, None), "no stack was deleted");
        assert_eq!(mock.world().heat.stacks.len(), 3);
    }
}

#[test]
fn nothing_is_updated_or_deleted_unretained_once_a_stack_is_gone() {
    let (mock, adoption) = adopted(Way::Abandon);
    interrupt_at(&mock, &adoption, "DELETE /heat/stacks/shop/s/abandon");
    assert_says(mock.release(&adoption, Some(Way::Retain)), "only `--by abandon` can finish");
    mock.release(&adoption, None).unwrap();
    assert_released(&mock);
}

#[test]
fn a_stack_that_changed_between_two_runs_is_left() {
    let (mock, adoption) = adopted(Way::Retain);
    interrupt_at(&mock, &adoption, "DELETE /heat/stacks/shop-s.nodes.0/s.nodes.0");
    mock.world().heat.stack("s").template["resources"]["net"]["properties"] = json!({"shared": true});
    assert_says(mock.release(&adoption, None), "`shop` has been updated since the adoption");
    assert_eq!(mock.world().heat.stacks.len(), 3);
}

#[test]
fn a_later_run_must_reach_the_same_region() {
    let (mock, adoption) = adopted(Way::Abandon);
    interrupt_at(&mock, &adoption, "DELETE /heat/stacks/shop/s/abandon");
    let cloud = mock.connect_with(&[("OS_REGION_NAME", "south")]).unwrap();
    assert_says(adoption.release_with(&cloud, None, adoption.script(&|| None)), "with no region set; use the same");
}

#[test]
fn a_failure_of_heat_is_told_without_its_reason_and_tried_again() {
    for (way, words) in [(Way::Abandon, "Heat failed to remove `shop`"), (Way::Retain, "an update of `shop` failed")] {
        let (mock, adoption) = adopted(way);
        mock.world().heat.stack("s").failure = Some(HIDDEN);
        assert_says(mock.release(&adoption, None), words);
        mock.release(&adoption, None).unwrap();
        assert_released(&mock);
    }
}

#[test]
fn the_plan_is_checked_again_before_the_first_delete_and_at_the_end() {
    for (way, words, left) in [(Way::Retain, "it differs", 3), (Way::Abandon, "Heat has let go, but", 0)] {
        let (mock, adoption) = adopted(way);
        let difference = || (!mock.world().writes().is_empty()).then(|| "it differs".to_owned());
        let script = adoption.script(&difference);
        assert_says(adoption.release_with(&mock.connect(), None, script), words);
        assert_eq!(mock.world().heat.stacks.len(), left);
    }
}
