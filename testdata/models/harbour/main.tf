# One table for each entry of var.tables.
locals {
  prefix = replace(lower(join("-", ["Harbour", var.stage])), "/[^a-z]+/", "_")
  tags   = { team = coalesce("", "quay") }
}

resource "aws_dynamodb_table" "each" {
  for_each       = var.tables
  name           = format("%s_%s", local.prefix, each.key)
  hash_key       = "id"
  range_key      = each.value.sort
  read_capacity  = var.units * 2
  write_capacity = var.units
  tags           = merge(local.tags, { indexes = length(each.value.indexes) })

  dynamic "attribute" {
    for_each = toset(compact(concat(["id", each.value.sort], each.value.indexes[*].hash)))
    content {
      name = attribute.value
      type = "S"
    }
  }

  dynamic "global_secondary_index" {
    for_each = each.value.indexes
    iterator = index
    content {
      name            = "by_${index.value.hash}"
      hash_key        = index.value.hash
      range_key       = lookup(index.value, "sort", null)
      projection_type = try(index.value.projection, "ALL")
      read_capacity   = 1
      write_capacity  = 1
    }
  }

  ttl {
    enabled        = each.value.expires
    attribute_name = "until"
  }
}
