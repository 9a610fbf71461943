to: hot
flags: [--allow, drop-provisioners]
