stage = "prod"
units = 40
