import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Subject } from "@/lib/kube/reviews";
import type { Login } from "@/lib/runs/sign-outs";

/** The API server's flags of the same names, with the same defaults. */
export interface ClaimMapping {
  oidcUsernameClaim?: string;
  oidcUsernamePrefix?: string;
  oidcGroupsClaim?: string;
  oidcGroupsPrefix?: string;
}

export type Claims = Record<string, unknown>;

const groupsSchema = z.union([z.array(z.string()), z.string().transform((group) => [group])]).nullish();

/** Kubernetes' own names. A provider that lets people name a group must not let them into system:masters. */
const isReserved = (name: string): boolean => name.startsWith("system:");

const unusable = (cause: string): SluiceError =>
  new SluiceError("forbidden", `Sluice cannot use this login, since ${cause}: tell whoever runs Sluice.`);

function nameIn(claims: Claims, mapping: ClaimMapping): string {
  const claim = mapping.oidcUsernameClaim || "sub";
  const value = claims[claim];
  if (typeof value !== "string" || !value) throw unusable(`its ID token has no "${claim}" claim`);
  if (claim === "email" && "email_verified" in claims && claims.email_verified !== true) {
    throw unusable("its email address is not verified");
  }
  const prefix = mapping.oidcUsernamePrefix || (claim === "email" ? "-" : `${String(claims.iss)}#`);
  const name = prefix === "-" ? value : prefix + value;
  if (isReserved(name)) throw unusable('names that begin with "system:" belong to Kubernetes');
  return name;
}

function groupsIn(claims: Claims, { oidcGroupsClaim: claim, oidcGroupsPrefix: prefix = "" }: ClaimMapping): string[] {
  const groups = groupsSchema.safeParse(claim ? claims[claim] : undefined);
  if (!groups.success) throw unusable(`its "${claim}" claim is not a list of names`);
  return (groups.data ?? []).map((group) => prefix + group).filter((group) => !isReserved(group));
}

/** Who the API server would take the holder of an ID token with these claims to be. */
export const subjectOf = (claims: Claims, mapping: ClaimMapping): Subject => ({
  name: nameIn(claims, mapping),
  groups: [...groupsIn(claims, mapping), "system:authenticated"],
});

/** A token that names no expiry has expired, as it has for the API server. */
export const loginOf = ({ nonce, iat, exp }: Claims, name: string): Login => ({
  name,
  nonce: typeof nonce === "string" ? nonce : undefined,
  issuedAt: 1000 * (Number(iat) || 0),
  expiresAt: 1000 * (Number(exp) || 0),
});
