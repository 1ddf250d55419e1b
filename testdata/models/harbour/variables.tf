variable "stage" {
  type = string
}

variable "units" {
  type    = number
  default = 2
}

variable "tables" {
  type = map(object({
    sort    = optional(string)
    expires = optional(bool, false)
    indexes = optional(list(map(string)), [])
  }))
}
