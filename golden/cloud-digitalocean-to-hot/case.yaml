to: hot
