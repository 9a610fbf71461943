tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  replicas: {type: integer, default: 2}
  key: {}
node_templates:
  settings:
    type: HuaweiCloud.CCE.Secret
    properties:
      name: settings
      data: {key: {get_input: key}}
  claim:
    type: HuaweiCloud.CCE.Storage.EVS
    properties: {name: data, availabilityZone: cn-north-4a, size: 20}
  app:
    type: HuaweiCloud.CCE.Deployment
    properties:
      k8sManifest:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: app}
        spec:
          replicas: {get_input: replicas}
          selector: {matchLabels: {app: shop}}
          template:
            metadata: {labels: {app: shop}}
            spec:
              containers:
                # Pinned by the release.
                - name: app
                  image: shop:1.2
                  imagePullPolicey: Always
                  envFrom: [{secretRef: {name: {get_reference: settings}}}]
              volumes:
                - {name: data, persistentVolumeClaim: {claimName: {get_reference: claim}}}
  door:
    type: HuaweiCloud.CCE.Ingress
    properties:
      namespace: edge
      k8sManifest:
        apiVersion: extensions/v1beta1
        kind: Ingress
        metadata: {name: door}
        spec:
          backend: {serviceName: {get_attribute: [app, refLabelsApp]}, servicePort: 80}
  metrics:
    type: HuaweiCloud.CCE.HelmRelease
    properties:
      name: metrics
      chart: {name: exporter, version: 1.0.0}
      values: {replicas: {get_input: replicas}}
