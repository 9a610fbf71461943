password = "tiger"
