flags: [--allow, fixed-size-groups, --allow, lbaas-as-octavia]
