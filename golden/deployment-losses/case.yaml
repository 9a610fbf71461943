flags: [--allow, deployments-as-cloud-init]
exit: 1
