tables = {
  berths = {}
  moorings = {
    sort    = "since"
    expires = true
    indexes = [{ hash = "boat" }, { hash = "owner", projection = "KEYS_ONLY" }]
  }
}
