# A first deployment, in which no id is known yet, so that only the wiring says which tier a hub is on.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

module "basic" {
  source = "./namespace"
  name   = "evhns-basic"
  sku    = "Basic"
}

module "premium" {
  source = "./namespace"
  name   = "evhns-premium"
  sku    = "Premium"
}

module "on_basic" {
  source         = "../estate/stream"
  namespace_id   = module.basic.id
  namespace_name = "evhns-basic"
}

module "safe_on_premium" {
  source         = "../estate/stream"
  namespace_id   = module.premium.id
  namespace_name = "evhns-premium"
}

module "site" {
  for_each = { "evhns-north" = "Standard", "safe-south" = "Premium" }
  source   = "./namespace"
  name     = each.key
  sku      = each.value
  days     = 30
}

resource "azurerm_eventhub_namespace" "counted" {
  count               = 2
  name                = "evhns-counted-${count.index}"
  location            = "westeurope"
  resource_group_name = "rg-test"
  sku                 = count.index == 0 ? "Premium" : "Standard"
}

resource "azurerm_eventhub" "by_index" {
  name              = "wide"
  namespace_id      = azurerm_eventhub_namespace.counted[1].id
  partition_count   = 33
  message_retention = 1
}

resource "azurerm_eventhub" "ambiguous" {
  count             = 1
  name              = "wide"
  namespace_id      = azurerm_eventhub_namespace.counted[count.index].id
  partition_count   = 33
  message_retention = 1
}

data "azurerm_eventhub_namespace" "existing" {
  name                = "evhns-existing"
  resource_group_name = "rg-test"
}

resource "azurerm_eventhub" "in_existing" {
  for_each          = { safe-week = 7, month = 30 }
  name              = each.key
  namespace_id      = data.azurerm_eventhub_namespace.existing.id
  partition_count   = 32
  message_retention = each.value
}
