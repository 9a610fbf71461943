//! Logging in, and reading a stack.

use serde_json::json;
use stackport::openstack::{Service, heat};

use crate::assert_says;
use crate::mock::{Fault, Mock, TOKEN, shop};

#[test]
fn a_stack_is_read_with_all_in_it_by_name_or_id() {
    let mock = Mock::start(shop());
    for name in ["shop", "s"] {
        let stack = heat::read(&mock.connect(), name).unwrap();
        assert_eq!(Vec::from_iter(stack.tree().iter().map(|stack| &*stack.id)), ["s", "s.nodes", "s.nodes.0"]);
        assert_eq!(stack.tree()[2].resources[1].physical_id.as_deref(), Some("s.nodes.0.server"));
        assert_eq!(stack.parameters["secret"], heat::MASK);
    }
    assert!(mock.world().writes().is_empty());
}

#[test]
fn a_stack_that_is_missing_ambiguous_or_nested_is_named() {
    let mock = Mock::start(shop());
    let read = |name| heat::read(&mock.connect(), name);
    assert_says(read("shop&name=shop"), "there is no stack `shop&name=shop` in the project `retail`");
    assert_says(read("s.nodes"), "is nested in the stack s; name the outermost");
    mock.world().heat.stack("s.nodes").name = "shop".into();
    assert_says(read("shop"), "give one of these ids: s, s.nodes");
}

#[test]
fn a_stack_must_be_built_and_at_rest_at_every_depth() {
    let mock = Mock::start(shop());
    for (id, status, words) in [
        ("s", "UPDATE_IN_PROGRESS", "the stack `shop` is UPDATE_IN_PROGRESS; wait"),
        ("s", "CREATE_FAILED", "is CREATE_FAILED; see `openstack stack failures list`"),
        ("s", "SUSPEND_COMPLETE", "resume the stack"),
        ("s.nodes.0", "UPDATE_IN_PROGRESS", "the stack `shop-s.nodes.0` is UPDATE_IN_PROGRESS"),
    ] {
        mock.reset(shop(), None);
        mock.world().heat.stack(id).status = status.into();
        assert_says(heat::read(&mock.connect(), "shop"), words);
    }
}

#[test]
fn wrong_or_expired_credentials_are_told() {
    let mock = Mock::start(shop());
    assert_says(mock.connect_with(&[("OS_PASSWORD", "guess")]), "does not take the credentials");
    let with_token = |token: &str| mock.connect_with(&[("OS_TOKEN", token), ("OS_PROJECT_NAME", "")]);
    assert_says(with_token("old"), "does not take the token, which is wrong or has expired");
    mock.reset(shop(), Some((5, Fault::Expiry)));
    assert_says(heat::read(&with_token(&format!("{TOKEN}0")).unwrap(), "shop"), "has expired; get a new one");
}

#[test]
fn a_read_fails_clearly_at_any_request_but_outlives_its_token() {
    let mock = Mock::start(shop());
    let read = || heat::read(&mock.connect_with(&[])?, "shop");
    read().unwrap();
    let count = mock.world().requests.len();
    for at in 0..count {
        for (fault, words) in [
            (Fault::Error, "with status 500: it broke on"),
            (Fault::LostAnswer, "gave no usable answer to"),
            (Fault::Lockout, "wrong or have expired"),
        ] {
            mock.reset(shop(), Some((at, fault)));
            assert_says(read(), words);
            assert!(mock.world().heat == shop());
        }
        mock.reset(shop(), Some((at, Fault::Expiry)));
        assert_eq!(read().unwrap().tree().len(), 3);
    }
}

#[test]
fn a_list_has_every_page_from_the_right_region() {
    let mock = Mock::start(shop());
    let ports = |region| mock.connect_with(&[("OS_REGION_NAME", region)])?.list(Service::Network, "ports", "ports");
    assert_eq!(ports("north").unwrap(), [json!(0), json!(1), json!(2)]);
    assert_says(ports(""), "set OS_REGION_NAME to one of north, south");
    assert_says(ports("west"), "no public endpoint of Neutron in the region `west`");
    assert_eq!(mock.connect().find(Service::Orchestration, "nothing").unwrap(), None);
}
