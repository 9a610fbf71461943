flags: [--allow, lbaas-as-octavia]
exit: 1
