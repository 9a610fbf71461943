nodes = [{ name = "a" }]
