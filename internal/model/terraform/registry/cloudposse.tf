# The table that cloudposse/dynamodb makes of its inputs, as of 2025. Its name and tags come from label.tf.

variable "hash_key" {}
variable "range_key" { default = "" }
variable "hash_key_type" { default = "S" }
variable "range_key_type" { default = "S" }
variable "billing_mode" { default = "PROVISIONED" }
variable "ttl_attribute" { default = "Expires" }
variable "autoscale_min_read_capacity" { default = 5 }
variable "autoscale_min_write_capacity" { default = 5 }
variable "autoscale_max_read_capacity" { default = 20 }
variable "autoscale_max_write_capacity" { default = 20 }
variable "ttl_enabled" { default = true }
variable "tags_enabled" { default = true }
variable "enable_encryption" { default = true }
variable "enable_point_in_time_recovery" { default = true }
variable "enable_streams" { default = false }
variable "enable_autoscaler" { default = false }
variable "deletion_protection_enabled" { default = false }
variable "dynamodb_attributes" { default = [] }
variable "global_secondary_index_map" { default = [] }
variable "local_secondary_index_map" { default = [] }
variable "replicas" { default = [] }
variable "table_name" { default = null }
variable "table_class" { default = null }
variable "stream_view_type" { default = null }
variable "server_side_encryption_kms_key_arn" { default = null }
variable "autoscale_read_target" { default = null }
variable "autoscale_write_target" { default = null }
variable "autoscaler_attributes" { default = null }
variable "autoscaler_tags" { default = null }

locals {
  resource_label = "default"
  ignore_changes = "[read_capacity, write_capacity]"
  table          = var.table_name == null || var.table_name == "" ? local.id : var.table_name
  provisioned    = var.billing_mode != "PAY_PER_REQUEST"
  keys = [
    { name = var.hash_key, type = var.hash_key_type },
    { name = var.range_key, type = var.range_key_type },
  ]

  maximums = flatten([
    for kind, most in { Read = var.autoscale_max_read_capacity, Write = var.autoscale_max_write_capacity } : [
      for index in concat([""], var.global_secondary_index_map[*].name) : { index = index, kind = kind, most = most }
    ] if local.enabled && local.provisioned && var.enable_autoscaler
  ])
}

resource "aws_dynamodb_table" "table" {
  count = local.enabled ? 1 : 0
  name  = local.table
  tags  = var.tags_enabled ? local.tags : {}

  billing_mode                = var.billing_mode
  deletion_protection_enabled = var.deletion_protection_enabled
  hash_key                    = var.hash_key
  range_key                   = var.range_key
  read_capacity               = local.provisioned ? var.autoscale_min_read_capacity : null
  stream_enabled              = var.enable_streams || length(var.replicas) > 0
  stream_view_type            = var.stream_view_type
  table_class                 = var.table_class
  write_capacity              = local.provisioned ? var.autoscale_min_write_capacity : null

  dynamic "attribute" {
    for_each = [for key in flatten([local.keys, var.dynamodb_attributes]) : key if key.name != ""]
    iterator = key
    content {
      name = key.value.name
      type = key.value.type
    }
  }
  dynamic "global_secondary_index" {
    for_each = var.global_secondary_index_map
    iterator = index
    content {
      name               = index.value.name
      projection_type    = index.value.projection_type
      non_key_attributes = try(index.value.non_key_attributes, null)
      range_key          = try(index.value.range_key, null)
      hash_key           = try(index.value.hash_key, null)
      read_capacity      = try(index.value.read_capacity, null)
      write_capacity     = try(index.value.write_capacity, null)
    }
  }
  dynamic "local_secondary_index" {
    for_each = var.local_secondary_index_map
    iterator = index
    content {
      name               = index.value.name
      projection_type    = index.value.projection_type
      non_key_attributes = try(index.value.non_key_attributes, null)
      range_key          = try(index.value.range_key, null)
    }
  }
  dynamic "replica" {
    for_each = var.replicas
    content { region_name = replica.value }
  }
  point_in_time_recovery { enabled = var.enable_point_in_time_recovery }
  server_side_encryption {
    kms_key_arn = var.server_side_encryption_kms_key_arn
    enabled     = var.enable_encryption
  }
  ttl {
    attribute_name = var.ttl_attribute
    enabled        = var.ttl_enabled && var.ttl_attribute != ""
  }
}

resource "aws_appautoscaling_target" "maximum" {
  for_each           = local.maximums
  service_namespace  = "dynamodb"
  resource_id        = "table/${local.table}${each.value.index == "" ? "" : "/index/"}${each.value.index}"
  scalable_dimension = "dynamodb:${each.value.index == "" ? "table" : "index"}:${each.value.kind}CapacityUnits"
  max_capacity       = each.value.most
}

output "table_name" { value = local.enabled ? local.table : "" }
output "table_id" { value = local.enabled ? local.table : "" }
