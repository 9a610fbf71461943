heat_template_version: 2021-04-16

description: A team with its projects, people and roles, and a service in the catalog.

parameters:
  password: {type: string, hidden: true, default: change-me}
  domain: {type: string, default: Default}
  auditor: {type: string, default: "admin{Default}"}
  extra_roles: {type: comma_delimited_list, default: "member,reader"}
  extra_groups: {type: comma_delimited_list, default: ""}

resources:
  partners:
    type: OS::Keystone::Domain
    properties: {name: partners, description: Outside firms, enabled: false}

  team:
    type: OS::Keystone::Project
    properties:
      description: The team's own project
      tags: [team, billed]

  sandbox:
    type: OS::Keystone::Project
    properties:
      name: sandbox
      domain: {get_param: domain}
      parent: {get_resource: team}
      enabled: false

  operator:
    type: OS::Keystone::Role

  partner_role:
    type: OS::Keystone::Role
    properties: {name: partner, domain: {get_resource: partners}}

  staff:
    type: OS::Keystone::Group
    properties:
      name: staff
      description: Everyone on the team
      domain: default
      roles:
        repeat:
          for_each: {<%role%>: {get_param: extra_roles}}
          template: {role: <%role%>, project: {get_resource: team}}

  alice:
    type: OS::Keystone::User
    properties:
      name: alice
      description: Team lead
      domain: default
      email: alice@example.org
      enabled: true
      password: {get_param: password}
      default_project: {get_resource: team}
      groups: [{get_resource: staff}]
      roles:
        - {role: {get_resource: operator}, project: {get_resource: team}}
        - {role: reader, domain: default}

  robot:
    type: OS::Keystone::User
    properties:
      groups: {get_param: extra_groups}

  # The auditor may look at both projects.
  audit:
    type: OS::Keystone::UserRoleAssignment
    properties:
      user: {get_param: auditor}
      roles:
        - {role: reader, project: {get_resource: team}}
        - {role: reader, project: {get_resource: sandbox}}

  staff_access:
    type: OS::Keystone::GroupRoleAssignment
    properties:
      group: {get_resource: staff}
      roles:
        - {role: {get_resource: operator}, project: "admin{default}"}

  billing:
    type: OS::Keystone::Service
    properties: {name: billing, type: rating, description: Usage reports, enabled: false}

  billing_endpoint:
    type: OS::Keystone::Endpoint
    properties:
      name: billing-public
      service: {get_resource: billing}
      region: RegionOne
      interface: public
      url: https://billing.example.org/v1
      enabled: true

outputs:
  sandbox:
    value:
      reference: {get_resource: sandbox}
      name: {get_attr: [sandbox, name]}
      domain_id: {get_attr: [sandbox, domain_id]}
      parent_id: {get_attr: [sandbox, parent_id]}
      enabled: {get_attr: [sandbox, enabled]}
      is_domain: {get_attr: [sandbox, is_domain]}
  alice:
    value:
      reference: {get_resource: alice}
      name: {get_attr: [alice, name]}
      domain_id: {get_attr: [alice, domain_id]}
      default_project_id: {get_attr: [alice, default_project_id]}
      enabled: {get_attr: [alice, enabled]}
  audit:
    value: {get_resource: audit}
