variable "name" {}
variable "sku" {}

resource "azurerm_eventhub_namespace" "this" {
  name                = var.name
  location            = "westeurope"
  resource_group_name = "rg-test"
  sku                 = var.sku
}

output "id" {
  value = azurerm_eventhub_namespace.this.id
}

variable "days" {
  default = 1
}

resource "azurerm_eventhub" "audit" {
  name              = "audit"
  namespace_id      = azurerm_eventhub_namespace.this.id
  partition_count   = 1
  message_retention = var.days
}
