flags: [--cloud, openstack, --allow, "drop-arguments,shared-gateway"]
