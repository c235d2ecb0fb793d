// Stack descriptions as synthesis writes them, for the commands that read nothing else.

export const group = (name, rest = {}) => ({ name, readers: [], ...rest });

export const hub = (name, rest = {}) => ({
  name,
  partitionCount: 4,
  retentionHours: 24,
  compaction: false,
  senders: [],
  consumerGroups: [],
  accessPolicies: [],
  ...rest,
});

export const namespace = (name, hubs = [], rest = {}): any => ({
  name,
  managed: true,
  tier: "Standard",
  capacity: 1,
  keys: false,
  network: "public",
  privateEndpoints: 0,
  hubs,
  ...rest,
});

export const stack = (namespaces, rest = {}): any => ({
  name: "dev",
  ephemeral: false,
  namespaces,
  accounts: [],
  clusters: [],
  retired: [],
  ...rest,
});
