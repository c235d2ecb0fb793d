variable "namespace_id" {}
variable "namespace_name" {}

resource "azurerm_eventhub" "this" {
  name              = "orders"
  namespace_id      = var.namespace_id
  partition_count   = 4
  message_retention = 7
}

resource "azurerm_eventhub_consumer_group" "this" {
  name                = "billing"
  namespace_name      = var.namespace_name
  eventhub_name       = azurerm_eventhub.this.name
  resource_group_name = "rg-test"
}
