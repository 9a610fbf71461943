heat_template_version: 2021-04-16

description: Secrets, the containers that group them, and a generated key.

parameters:
  private_key: {type: string, hidden: true, default: bm90IGEga2V5}
  phrase: {type: string, hidden: true, default: change-me}
  chain: {type: string, default: ""}
  valid_until: {type: string, default: "2040-01-31T12:00:00"}

resources:
  certificate:
    type: OS::Barbican::Secret
    properties: {name: certificate, secret_type: certificate, payload: not a certificate}

  key:
    type: OS::Barbican::Secret
    properties:
      name: key
      secret_type: private
      algorithm: rsa
      bit_length: 2048
      mode: cbc
      expiration: {get_param: valid_until}
      payload: {get_param: private_key}
      payload_content_type: application/octet-stream
      payload_content_encoding: base64

  passphrase:
    type: OS::Barbican::Secret
    properties:
      payload: {get_param: phrase}
      payload_content_type: text/plain

  tls:
    type: OS::Barbican::CertificateContainer
    properties:
      name: tls
      certificate_ref: {get_resource: certificate}
      private_key_ref: {get_resource: key}
      private_key_passphrase_ref: {get_resource: passphrase}
      intermediates_ref: {get_param: chain}

  pair:
    type: OS::Barbican::RSAContainer
    properties:
      name: pair
      public_key_ref: {get_resource: certificate}
      private_key_ref: {get_resource: key}
      private_key_passphrase_ref: {get_resource: passphrase}

  bundle:
    type: OS::Barbican::GenericContainer
    properties:
      name: bundle
      secrets:
        - {name: passphrase, ref: {get_resource: passphrase}}
        - {name: disk, ref: {get_attr: [disk_key, secret_ref]}}

  disk_key:
    type: OS::Barbican::Order
    properties:
      name: disk
      type: key
      algorithm: aes
      bit_length: 256
      mode: xts
      expiration: "2040-01-31T12:00:00"
      payload_content_type: application/octet-stream

  signing_pair:
    type: OS::Barbican::Order
    properties: {type: asymmetric, algorithm: rsa, bit_length: 4096}

outputs:
  passphrase:
    value:
      reference: {get_resource: passphrase}
      status: {get_attr: [passphrase, status]}
      decrypted_payload: {get_attr: [passphrase, decrypted_payload]}
  tls:
    value:
      reference: {get_resource: tls}
      container_ref: {get_attr: [tls, container_ref]}
      status: {get_attr: [tls, status]}
      secret_refs: {get_attr: [tls, secret_refs]}
  disk_key:
    value:
      reference: {get_resource: disk_key}
      order_ref: {get_attr: [disk_key, order_ref]}
      secret_ref: {get_attr: [disk_key, secret_ref]}
      status: {get_attr: [disk_key, status]}
  signing_pair:
    value:
      reference: {get_resource: signing_pair}
      container_ref: {get_attr: [signing_pair, container_ref]}
