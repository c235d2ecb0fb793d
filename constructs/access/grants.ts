import { RoleAssignment } from "@cdktf/provider-azurerm/lib/role-assignment";
import { DefaultTokenResolver, Lazy, StringConcat, TerraformResource, Tokenization } from "cdktf";
import { Construct } from "constructs";
import { addressOf } from "../../model/addresses";
import { isGuid } from "../../model/names";
import { GRANTED_ROLES, type Role } from "../../model/roles";
import { Block } from "../core/block";
import { subscriptionOf } from "../core/existing";
import { address, isToken, literal, lowerCased, ref } from "../core/expressions";
import { checkSameStack, refuse } from "../core/mistakes";
import { once, oncePerStack } from "../core/once";
import { requireTimeProvider } from "../core/providers";

/** Whoever receives a grant: a `WorkloadIdentity`, or any Entra ID user, group or application. */
export interface Principal {
  /** A label for people. */
  readonly name: string;
  /** The object id in Entra ID, which is not the client id. */
  readonly principalId: string;
  /** Passed on to the stack's outputs. */
  readonly clientId?: string;
}

/** A principal as grants and outputs use it. */
export interface Grantee extends Principal {
  /** Stands for it in addresses. */
  readonly key: string;
  /** Azure makes it in the same deploy, so Entra ID may not list it yet. */
  readonly isManagedIdentity?: boolean;
}

/** Where a role applies: the resource's id, and the keys that its own address is made of. */
export interface Target {
  readonly id: string;
  readonly keys: readonly string[];
  readonly dependsOn?: readonly string[];
}

export function granteeOf(owner: Construct, principal: Principal): Grantee {
  if (Construct.isConstruct(principal) && "grantee" in principal) {
    checkSameStack(owner, principal, "give { name, principalId } instead");
    return principal.grantee as Grantee;
  }
  const { name, principalId, clientId } = principal;
  if (isToken(principalId)) {
    if (isToken(name)) refuse(owner, "a grant's name and principalId are both tokens; give it a fixed name");
    return { name, principalId, clientId, key: String(name).toLowerCase() };
  }
  if (!isGuid(principalId)) {
    refuse(owner, `principalId of "${name}" is ${JSON.stringify(principalId)}; give its Entra ID object id, a GUID`);
  }
  // Keyed by id, so that a new label, or a second one, asks Azure for nothing.
  const key = String(principalId).toLowerCase();
  return { name, principalId: key, clientId, key };
}

/** Assigns a role, once however often it is asked for. */
export function grant(owner: Construct, target: Target, role: keyof typeof GRANTED_ROLES, to: Grantee): RoleAssignment {
  const grants = oncePerStack(owner, "grants", (shared, id) => new Construct(shared, id));
  const assignment = once(grants, addressOf(...target.keys, role, to.key), (scope, id) => {
    const { name, guid, byGuid }: Role = GRANTED_ROLES[role];
    const created = new RoleAssignment(scope, id, {
      name: assignmentName(target.id, guid, to.principalId),
      scope: target.id,
      principalId: to.principalId,
      principalType: to.isManagedIdentity ? "ServicePrincipal" : undefined,
      ...(byGuid
        ? { roleDefinitionId: `${subscriptionOf(owner)}/providers/Microsoft.Authorization/roleDefinitions/${guid}` }
        : { roleDefinitionName: name }),
    });
    created.overrideLogicalId(id);
    if (target.dependsOn?.length) created.dependsOn = [...target.dependsOn];
    return created;
  });
  if (!isSame(owner, assignment.principalIdInput, to.principalId)) {
    refuse(owner, `two different principals are both named "${to.name}"; rename one`);
  }
  return assignment;
}

/**
 * An assignment's GUID, worked out from what it grants. Under a random one, an assignment that a killed deploy
 * made could never be found again, and Azure would refuse its twin.
 */
export function assignmentName(scope: string, role: string, principalId: string): string {
  const what = `${scope} ${role} ${principalId}`;
  const hashOf = (template: unknown): string => `\${uuidv5("url", lower("${String(template)}"))}`;
  // Inside an expression CDKTF would write a token without its braces, so tokens are resolved first.
  return isToken(what) ? Lazy.stringValue({ produce: (context) => hashOf(context.resolve(what)) }) : hashOf(what);
}

// Each read of an attribute makes a new token, so tokens are compared by what they stand for.
function isSame(scope: Construct, one: unknown, other: unknown): boolean {
  const resolve = (value: unknown): unknown =>
    Tokenization.resolve(value, { scope, resolver: new DefaultTokenResolver(new StringConcat()), preparing: true });
  return one === other || resolve(one) === resolve(other);
}

/** The address of a pause after a new assignment, which Azure takes minutes to honour. */
export function afterItTakesEffect(assignment: RoleAssignment): string {
  requireTimeProvider(assignment);
  const variable = { role_wait: { description: "How long to wait for a new role to take effect.", default: "120s" } };
  oncePerStack(assignment, "role-wait", (shared, id) => new Block(shared, id, () => ({ variable })));
  const pause = once(assignment, "wait", (scope, id) => {
    const sleep = new TerraformResource(scope, id, {
      terraformResourceType: "time_sleep",
      lifecycle: { ignoreChanges: ["create_duration"] },
    });
    sleep.overrideLogicalId(assignment.friendlyUniqueId);
    sleep.addOverride("create_duration", "${var.role_wait}");
    sleep.addOverride("triggers", { assignment: ref(assignment, "id") });
    return sleep;
  });
  return address(pause);
}

/** Label to client id, for those that have one. */
export function clientIdsOf(grantees: Iterable<Grantee>): Record<string, string> {
  return Object.fromEntries(
    [...grantees].flatMap(({ name, clientId }) => (clientId ? [[literal(lowerCased(name)), clientId]] : [])),
  );
}
