//! Puts the examples, and what fuzzing has found, through every job of the fuzzer's harness.
#![cfg(test)]

mod harness;

use harness::{JOBS, Reader};

fn survives(reader: Reader, input: &str) {
    JOBS.into_iter().for_each(|job| reader.exercise(input.as_bytes(), job));
}

#[test]
fn the_examples_survive() {
    survives(Reader::Hot, include_str!("../../examples/shop.yaml"));
    survives(Reader::Terraform, include_str!("../../golden/web-stack-terraform-to-hot/main.tf"));
    survives(Reader::Tosca, include_str!("../../examples/blueprint.yaml"));
    survives(Reader::Graph, include_str!("../graphs/v1-heat.json"));
    survives(Reader::Yaql, "$.data.names.select($.toUpper()).join(',')");
}

#[test]
fn a_blank_port_is_not_written_as_a_number() {
    let template = "heat_template_version: rocky
resources:
  group:
    type: AWS::EC2::SecurityGroup
    properties:
      GroupDescription: SSH
      SecurityGroupIngress: [{IpProtocol: tcp, FromPort: ' ', ToPort: '22', CidrIp: 0.0.0.0/0}]
";
    survives(Reader::Hot, template);
}

#[test]
fn an_attribute_is_not_written_as_the_key_of_an_instance() {
    let graph = include_str!("../graphs/v1-heat.json");
    let edited = graph.replace(r#""attribute": "id""#, r#""attribute": "false""#);
    assert_ne!(edited, graph);
    survives(Reader::Graph, &edited);
}

#[test]
fn an_item_of_an_attribute_that_is_null_is_not_written() {
    let blueprint = "tosca_definitions_version: huaweicloud_tosca_version_1_0
node_templates:
  web:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      name: web
      imageId: debian
      flavor: s6.small.1
      availabilityZone: cn-north-4a
      sshKeyName: admin
      vpcId: shop
      nics: [{subnetId: front}]
      rootVolume: {volumeType: SSD, size: 40}
outputs:
  first:
    value: {select: [0, {get_attribute: [web, health]}]}
";
    survives(Reader::Tosca, blueprint);
}

#[test]
fn an_argument_is_not_written_twice_or_as_one_of_terraforms_own() {
    let graph = include_str!("../graphs/v1-heat.json");
    for name in ["name", "lifecycle"] {
        let edited = graph.replace(r#""set": "flavor_name""#, &format!(r#""set": "{name}""#));
        assert_ne!(edited, graph);
        survives(Reader::Graph, &edited);
    }
}
