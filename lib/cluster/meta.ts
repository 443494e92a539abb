import type { Labels } from "./selector";

export interface OwnerRef {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

export interface Meta {
  /** `namespace/name`, or the name alone outside namespaces. */
  key: string;
  uid: string;
  /** Empty outside namespaces. */
  namespace: string;
  name: string;
  labels: Labels;
  /** Only those of `annotations.ts`. */
  annotations: Labels;
  createdAt: number;
  /** Set while terminating: the deadline, not the time of the request. */
  deletedAt?: number;
  /** The reference that says `controller: true`. */
  owner?: OwnerRef;
}
