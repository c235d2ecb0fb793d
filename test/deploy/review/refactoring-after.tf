# Takes the place of refactoring-before.tf, and leaves its guard out.

moved {
  from = azurerm_eventhub.old_address
  to   = azurerm_eventhub.new_address
}

resource "azurerm_eventhub" "new_address" {
  name              = "safe-moved"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 1
}

removed {
  from = azurerm_eventhub.handed_over
  lifecycle { destroy = false }
}

import {
  id = "${local.providers}/Microsoft.EventHub/namespaces/safe-tagged/eventhubs/safe-imported"
  to = azurerm_eventhub.imported
}

resource "azurerm_eventhub" "imported" {
  name              = "safe-imported"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 7
}

resource "azurerm_eventhub" "renamed" {
  name              = "renamed-without-moved"
  namespace_id      = local.ns["safe-tagged"].id
  partition_count   = 4
  message_retention = 1
}
