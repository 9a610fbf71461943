flags: [--cloud, huawei, --allow, all]
exit: 1
