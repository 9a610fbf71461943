- id: stackport-check
  name: stackport check
  description: Finds the mistakes in Heat templates, AOS blueprints and Terraform, without a cloud
  language: rust
  entry: stackport check
  # An edit to a nested template or a module can break what uses it, so the whole folder is checked.
  args: [.]
  pass_filenames: false
  files: (?i)\.(ya?ml|json|template|hot|tf|tfvars)$
