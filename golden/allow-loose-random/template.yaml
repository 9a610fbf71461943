heat_template_version: 2018-08-31

resources:
  token:
    type: OS::Heat::RandomString
    properties:
      length: 12
      character_sequences: [{sequence: "!#", min: 2}, {sequence: "+-", min: 3}]
