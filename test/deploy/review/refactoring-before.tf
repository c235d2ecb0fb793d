resource "azurerm_eventhub" "old_address" {
  name              = "safe-moved"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 1
}

resource "azurerm_eventhub" "handed_over" {
  name              = "safe-handed-over"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 1
}

resource "azurerm_eventhub" "unmoved" {
  name              = "renamed-without-moved"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 1
}

resource "terraform_data" "retire_before_deleting" {
  for_each = toset(["keys-off"])
  lifecycle { prevent_destroy = true }
}
