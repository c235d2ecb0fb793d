export const VERSIONS = {
  azurerm: "4.74.0",
  time: "0.14.0",
  terraform: "1.15.5",
  opentofu: "1.11.5",
  /** The guards use `terraform.applying`, and `removed` blocks that OpenTofu reads too. */
  oldestEngine: "1.11.0",
} as const;
