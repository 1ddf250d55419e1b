# The id and the tags that cloudposse/label makes of its inputs, as of its version 0.25.

variable "enabled" { default = null }
variable "namespace" { default = null }
variable "tenant" { default = null }
variable "environment" { default = null }
variable "stage" { default = null }
variable "name" { default = null }
variable "delimiter" { default = null }
variable "label_order" { default = null }
variable "regex_replace_chars" { default = null }
variable "id_length_limit" { default = null }
variable "label_key_case" { default = null }
variable "label_value_case" { default = null }
variable "context" { default = {} }
variable "attributes" { default = [] }
variable "tags" { default = {} }
variable "labels_as_tags" { default = ["default"] }
variable "additional_tag_map" { default = null }
variable "descriptor_formats" { default = null }

locals {
  # An input that is not set is taken from the context.
  stated = {
    enabled             = var.enabled
    namespace           = var.namespace
    tenant              = var.tenant
    environment         = var.environment
    stage               = var.stage
    name                = var.name
    delimiter           = var.delimiter
    label_order         = var.label_order
    regex_replace_chars = var.regex_replace_chars
    id_length_limit     = var.id_length_limit
    label_key_case      = var.label_key_case
    label_value_case    = var.label_value_case
  }
  settings = { for key, own in local.stated : key => own != null ? own : lookup(var.context, key, null) }

  enabled    = coalesce(local.settings.enabled, true)
  delimiter  = local.settings.delimiter != null ? local.settings.delimiter : "-"
  unwanted   = coalesce(local.settings.regex_replace_chars, "/[^-a-zA-Z0-9]/")
  value_case = coalesce(local.settings.label_value_case, "lower")
  key_case   = coalesce(local.settings.label_key_case, "title")
  limit      = tonumber(coalesce(local.settings.id_length_limit, 0))
  order = coalescelist(
    coalesce(local.settings.label_order, []), ["namespace", "environment", "stage", "name", "attributes"]
  )

  attributes = flatten([coalesce(lookup(var.context, "attributes", null), []), coalesce(var.attributes, [])])
  words = merge(
    { for key in ["namespace", "tenant", "environment", "stage", "name"] : key => [local.settings[key]] },
    { attributes = local.attributes },
  )
  cleaned = {
    for key, words in local.words : key => [for word in words : replace(word, local.unwanted, "") if word != null]
  }
  parts = {
    for key, words in local.cleaned : key => join(local.delimiter, distinct([
      for word in words :
      { none = word, lower = lower(word), upper = upper(word), title = title(lower(word)) }[local.value_case]
      if word != ""
    ]))
  }
  full = join(local.delimiter, [for key in local.order : local.parts[key] if local.parts[key] != ""])

  # The inputs' documentation does not say how an id is shortened. There is no such function, so that id is unknown.
  limited = local.limit == 0 ? "" : id_cut_to_id_length_limit()
  id      = local.limit == 0 || length(local.full) <= local.limit ? local.full : local.limited

  inherited_labels = tolist(coalesce(lookup(var.context, "labels_as_tags", null), ["unset"]))
  tagged           = contains(local.inherited_labels, "unset") ? tolist(var.labels_as_tags) : local.inherited_labels
  own_tags         = merge(lookup(var.context, "tags", {}), var.tags)
  tags = merge({
    for key, text in merge(local.parts, { name = local.id }) :
    { lower = key, upper = upper(key), title = title(key) }[local.key_case] => text
    if text != "" && (contains(local.tagged, "default") || contains(local.tagged, key))
  }, local.own_tags)
}

output "enabled" { value = local.enabled }
output "id" { value = local.enabled ? local.id : "" }
output "id_full" { value = local.enabled ? local.full : "" }
output "tags" { value = local.enabled ? local.tags : {} }
output "namespace" { value = local.enabled ? local.parts.namespace : "" }
output "tenant" { value = local.enabled ? local.parts.tenant : "" }
output "environment" { value = local.enabled ? local.parts.environment : "" }
output "stage" { value = local.enabled ? local.parts.stage : "" }
output "name" { value = local.enabled ? local.parts.name : "" }
output "context" {
  value = merge(local.settings, { attributes = local.attributes, tags = local.own_tags, labels_as_tags = local.tagged })
}
