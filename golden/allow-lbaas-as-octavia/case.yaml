flags: [--allow, lbaas-as-octavia]
