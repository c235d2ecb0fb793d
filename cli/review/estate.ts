import { PLACEMENTS, type Kind, type Placement } from "./kinds";
import { Matcher } from "./matcher";
import { actionOf, type Plan, type ResourceChange, type StateModule, type Values } from "./plan-file";
import { References } from "./references";
import { asText, deeper } from "./values";
import { append, isUnknown, World, type Resource, type Thing } from "./world";

/** A plan as Azure sees it: things inside things, which Terraform's flat list of changes does not show. */
export class Estate {
  readonly before = new World();
  readonly after = new World();
  /** Managed resources, in the plan's order. */
  readonly resources: Resource[] = [];
  readonly dataSources: ResourceChange[] = [];
  private readonly byType = new Map<string, Resource[]>();
  private wiring?: References;
  private readonly matchers = new Map<Kind, Matcher>();

  constructor(readonly plan: Plan) {
    for (const entry of plan.resource_changes ?? []) {
      if (entry.mode === "data") continue;
      const resource = { entry, action: actionOf(entry.change), kind: PLACEMENTS.get(entry.type)?.kind };
      this.resources.push(resource);
      append(this.byType, entry.type, resource);
    }
    this.readDataSources(plan.prior_state?.values?.root_module ?? {}, 0);
    for (const [type, placement] of PLACEMENTS) {
      for (const resource of this.ofType(type)) this.place(resource, placement);
    }
  }

  get references(): References {
    return (this.wiring ??= new References(this.plan));
  }

  ofType(type: string): readonly Resource[] {
    return this.byType.get(type) ?? [];
  }

  /** What an id attribute will point at, even where the id is unknown until apply. */
  target(resource: Resource, attribute: string, kind: Kind): Thing | undefined {
    if (!isUnknown(resource, attribute)) return this.after.withId(resource.entry.change.after?.[attribute]);
    const found = this.referredTo(resource, attribute, kind);
    return found.length === 1 ? found[0] : undefined;
  }

  private readDataSources(module: StateModule, depth: number): void {
    for (const { values, sensitive_values, ...source } of module.resources?.filter((r) => r.mode === "data") ?? []) {
      const change = { actions: ["read"], before: values, after: values, before_sensitive: sensitive_values };
      const entry = { ...source, change };
      const kind = PLACEMENTS.get(entry.type)?.kind;
      this.dataSources.push(entry);
      if (kind === "namespace" || kind === "cluster") append(this.byType, entry.type, { entry, action: "read", kind });
    }
    for (const child of module.child_modules ?? []) this.readDataSources(child, deeper(depth));
  }

  private place(resource: Resource, placement: Placement): void {
    const { entry, action } = resource;
    const { kind } = placement;
    const put = (world: World, values: Values, parents: readonly Thing[]): Thing | undefined => {
      const parent = parents.length === 1 ? parents[0] : undefined;
      const name = asText(values.name);
      const nested = placement.parent !== undefined && kind !== "namespace";
      // A setting such as a customer key has no name of its own, and goes by its parent's.
      const own = name ? `/${name}` : isUnknown(resource, "name") ? undefined : "";
      const path = kind !== "grant" && (nested ? parent && own !== undefined && parent.path + own : name);
      // A data source often reads a namespace that the same plan manages.
      if (action === "read" && (!path || world.find(kind, path))) return undefined;
      const likeParent = parents[0];
      return world.add({ kind, path: path || entry.address, values, resource, parent, likeParent, children: [] });
    };
    const { before, after } = entry.change;
    if (before) resource.before = put(this.before, before, this.parentsIn(this.before, before, placement));
    if (after) resource.after = put(this.after, after, this.parentsAfter(resource, after, placement));
  }

  private parentsIn(world: World, values: Values, { parent, byId, byName }: Placement): Thing[] {
    if (!parent) return [];
    const identified = byId && world.withId(values[byId]);
    if (identified) return [identified];
    const names = byName?.map((attribute) => asText(values[attribute]));
    return names?.every(Boolean) ? [world.at(parent, names.join("/"))] : [];
  }

  private parentsAfter(resource: Resource, values: Values, placement: Placement): readonly Thing[] {
    const { parent, byId, byName = [] } = placement;
    if (!parent) return [];
    // The provider fills in whichever of id and name the code leaves out, and an update keeps that one stale.
    const before = resource.action === "update" ? resource.entry.change.before : undefined;
    const idIsStale = byId && before && before[byId] === values[byId] && byName.some((a) => before[a] !== values[a]);
    const idIsPending = byId && before && isUnknown(resource, byId);
    const known = idIsPending
      ? []
      : this.parentsIn(this.after, values, idIsStale ? { ...placement, byId: "" } : placement);
    const pending = [byId, ...byName.toReversed()].filter((a): a is string => !!a && isUnknown(resource, a));
    if (known.length > 0 || pending.length === 0) return known;
    for (const attribute of pending) {
      const found = this.referredTo(resource, attribute, parent);
      if (found.length > 0) return found;
    }
    const old = resource.before?.parent?.resource;
    if (old?.action === "replace" && old.after) return [old.after];
    // Behind a local value the reference is lost, but an unknown id belongs to something that this plan creates.
    const viaLocal = (attribute: string): boolean =>
      this.references.targets(resource.entry, attribute).some((target) => /(^|\.)local\./.test(target));
    return resource.action === "create" && pending.some(viaLocal) ? this.matcher(parent).created : [];
  }

  private referredTo({ entry }: Resource, attribute: string, kind: Kind): readonly Thing[] {
    return this.matcher(kind).match(this.references.targets(entry, attribute), entry.module_address);
  }

  private matcher(kind: Kind): Matcher {
    const matcher = this.matchers.get(kind) ?? new Matcher(this.after.all(kind));
    this.matchers.set(kind, matcher);
    return matcher;
  }
}
