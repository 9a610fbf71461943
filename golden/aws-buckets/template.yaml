heat_template_version: 2018-08-31

resources:
  site:
    type: AWS::S3::Bucket
    properties:
      AccessControl: PublicRead
      WebsiteConfiguration: {IndexDocument: index.html, ErrorDocument: error.html}

  backups:
    type: AWS::S3::Bucket
    properties:
      Tags: [{Key: Owner, Value: operations}]

outputs:
  name: {value: {get_resource: site}}
