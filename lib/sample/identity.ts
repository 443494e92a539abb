import { createHash } from "node:crypto";
import { merged, type Manifest } from "./manifest";
import { timestamp } from "./statuses";

const SAFE_CHARACTERS = "2456789bcdfghjklmnpqrstvwxz";

const digest = (text: string): Buffer => createHash("sha1").update(text).digest();

/** Looks like the hashes and suffixes that Kubernetes puts in names, and is the same for the same text. */
export const nameHash = (text: string, length: number): string =>
  Array.from(digest(text).subarray(0, length), (byte) => SAFE_CHARACTERS[byte % SAFE_CHARACTERS.length]).join("");

/** The object with what the API server adds on creation. */
export function stored(object: Manifest, createdAt: number): Manifest {
  const { namespace, name } = object.metadata;
  const uid = digest(`${object.kind}/${namespace}/${name}`)
    .toString("hex", 0, 16)
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const added = { uid, resourceVersion: "1", generation: 1, creationTimestamp: timestamp(createdAt) };
  return { ...object, metadata: { ...added, ...object.metadata } };
}

export function ownedBy(owner: Manifest, object: Manifest): Manifest {
  const { apiVersion, kind, metadata } = owner;
  const reference = { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true };
  return merged(object, { metadata: { namespace: metadata.namespace, ownerReferences: [reference] } });
}
