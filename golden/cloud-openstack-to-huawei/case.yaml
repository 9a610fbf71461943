flags: [--cloud, huawei, --map, map.yaml, --allow, drop-arguments]
