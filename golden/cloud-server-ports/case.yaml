flags: [--cloud, huawei]
