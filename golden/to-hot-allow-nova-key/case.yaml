to: hot
flags: [--allow, nova-key, --allow, drop-provisioners]
