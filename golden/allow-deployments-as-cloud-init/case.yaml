flags: [--allow, deployments-as-cloud-init]
