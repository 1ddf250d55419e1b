# The table that terraform-aws-modules/dynamodb-table makes of its inputs, as of its version 5.

variable "name" { default = null }
variable "hash_key" { default = null }
variable "range_key" { default = null }
variable "read_capacity" { default = null }
variable "write_capacity" { default = null }
variable "table_class" { default = null }
variable "stream_view_type" { default = null }
variable "deletion_protection_enabled" { default = null }
variable "server_side_encryption_kms_key_arn" { default = null }
variable "autoscaling_defaults" { default = null }
variable "on_demand_throughput" { default = null }
variable "warm_throughput" { default = null }
variable "ttl_attribute_name" { default = null }
variable "create_table" { default = true }
variable "billing_mode" { default = "PAY_PER_REQUEST" }
variable "stream_enabled" { default = false }
variable "ttl_enabled" { default = false }
variable "point_in_time_recovery_enabled" { default = false }
variable "server_side_encryption_enabled" { default = false }
variable "autoscaling_enabled" { default = false }
variable "ignore_changes_global_secondary_index" { default = false }
variable "attributes" { default = [] }
variable "global_secondary_indexes" { default = [] }
variable "local_secondary_indexes" { default = [] }
variable "replica_regions" { default = [] }
variable "tags" { default = {} }
variable "autoscaling_read" { default = {} }
variable "autoscaling_write" { default = {} }
variable "autoscaling_indexes" { default = {} }

locals {
  # The module has three resources, so a change of these switches replaces the table.
  scaled_label   = var.ignore_changes_global_secondary_index ? "autoscaled_gsi_ignore" : "autoscaled"
  resource_label = var.autoscaling_enabled ? local.scaled_label : "this"
  also_ignored   = var.ignore_changes_global_secondary_index ? ", global_secondary_index" : ""
  ignore_changes = var.autoscaling_enabled ? "[read_capacity, write_capacity${local.also_ignored}]" : ""

  maximums = flatten([
    for kind, own in { Read = var.autoscaling_read, Write = var.autoscaling_write } : [
      [for key, most in own : { index = "", kind = kind, most = most } if key == "max_capacity"],
      [for index, range in var.autoscaling_indexes :
      { index = index, kind = kind, most = range["${lower(kind)}_max_capacity"] }],
    ] if var.create_table && var.autoscaling_enabled
  ])
}

resource "aws_dynamodb_table" "table" {
  count = var.create_table ? 1 : 0
  tags  = merge(var.tags, { Name = var.name })

  billing_mode                = var.billing_mode
  deletion_protection_enabled = var.deletion_protection_enabled
  hash_key                    = var.hash_key
  name                        = var.name
  range_key                   = var.range_key
  read_capacity               = var.read_capacity
  stream_enabled              = var.stream_enabled
  stream_view_type            = var.stream_view_type
  table_class                 = var.table_class
  write_capacity              = var.write_capacity

  dynamic "attribute" {
    for_each = var.attributes
    iterator = key
    content {
      name = key.value.name
      type = key.value.type
    }
  }
  dynamic "global_secondary_index" {
    for_each = var.global_secondary_indexes
    iterator = index
    content {
      name               = index.value.name
      projection_type    = index.value.projection_type
      non_key_attributes = try(index.value.non_key_attributes, null)
      range_key          = try(index.value.range_key, null)
      hash_key           = try(index.value.hash_key, null)
      read_capacity      = try(index.value.read_capacity, null)
      write_capacity     = try(index.value.write_capacity, null)
      dynamic "key_schema" {
        for_each = try(index.value.key_schema, [])
        content {
          attribute_name = key_schema.value.attribute_name
          key_type       = key_schema.value.key_type
        }
      }
      on_demand_throughput {
        max_read_request_units  = try(index.value.on_demand_throughput.max_read_request_units, null)
        max_write_request_units = try(index.value.on_demand_throughput.max_write_request_units, null)
      }
      warm_throughput {
        read_units_per_second  = try(index.value.warm_throughput.read_units_per_second, null)
        write_units_per_second = try(index.value.warm_throughput.write_units_per_second, null)
      }
    }
  }
  dynamic "local_secondary_index" {
    for_each = var.local_secondary_indexes
    iterator = index
    content {
      name               = index.value.name
      projection_type    = index.value.projection_type
      non_key_attributes = try(index.value.non_key_attributes, null)
      range_key          = try(index.value.range_key, null)
    }
  }
  on_demand_throughput {
    max_read_request_units  = try(var.on_demand_throughput.max_read_request_units, null)
    max_write_request_units = try(var.on_demand_throughput.max_write_request_units, null)
  }
  warm_throughput {
    read_units_per_second  = try(var.warm_throughput.read_units_per_second, null)
    write_units_per_second = try(var.warm_throughput.write_units_per_second, null)
  }
  dynamic "replica" {
    for_each = var.replica_regions
    iterator = region
    content {
      region_name                 = region.value.region_name
      consistency_mode            = try(region.value.consistency_mode, null)
      deletion_protection_enabled = try(region.value.deletion_protection_enabled, null)
      kms_key_arn                 = try(region.value.kms_key_arn, null)
      point_in_time_recovery      = try(region.value.point_in_time_recovery, null)
      propagate_tags              = try(region.value.propagate_tags, null)
    }
  }
  point_in_time_recovery { enabled = var.point_in_time_recovery_enabled }
  server_side_encryption {
    kms_key_arn = var.server_side_encryption_kms_key_arn
    enabled     = var.server_side_encryption_enabled
  }
  ttl {
    attribute_name = var.ttl_attribute_name
    enabled        = var.ttl_enabled
  }
}

resource "aws_appautoscaling_target" "maximum" {
  for_each           = local.maximums
  service_namespace  = "dynamodb"
  resource_id        = "table/${var.name}${each.value.index == "" ? "" : "/index/"}${each.value.index}"
  scalable_dimension = "dynamodb:${each.value.index == "" ? "table" : "index"}:${each.value.kind}CapacityUnits"
  max_capacity       = each.value.most
}

output "dynamodb_table_id" { value = var.create_table ? var.name : "" }
