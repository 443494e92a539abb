import { z } from "zod";
import { struct } from "../objects/fields";
import { groupOf, resourceFor, RESOURCES } from "../objects/resources";
import { contentsSchema, Flaw } from "./format";

const envelope = struct({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: struct({ name: z.unknown(), continue: z.string(), resourceVersion: z.unknown() }).catch({}),
  items: z.array(z.unknown()).optional().catch(undefined),
  sluice: contentsSchema.optional().catch(undefined),
});
export type List = z.infer<typeof envelope>;

export interface KubernetesObject {
  kind: string;
  apiVersion?: unknown;
  reason?: unknown;
  metadata?: { name?: unknown; namespace?: unknown; resourceVersion?: unknown } | null;
}

/** Says where in the file a value is, for errors. */
export type Place = () => string;

export interface Visitor {
  object(object: KubernetesObject, place: Place, isInList: boolean): void;
  /** Called after the list's items. */
  list?(list: List): void;
  /** The files are of a tool that collects only some pods. */
  sample?(): void;
}

/** An array of Lists of objects. */
const DEEPEST = 3;

const SPELLINGS = new Map(
  RESOURCES.filter(({ transient, only }) => !transient && !only).flatMap((resource) =>
    [resource.kind.toLowerCase(), resource.plural, ...(resource.kind === "PodDisruptionBudget" ? ["pdb"] : [])].map(
      (spelling) => [spelling, resource] as const,
    ),
  ),
);

/** Skipping a budget for a slip in its type would make a blocked drain look safe. An operator's own Node or Service is no slip. */
function refuseMisspelt(object: KubernetesObject, place: Place): void {
  const meant = !resourceFor(object) && SPELLINGS.get(object.kind.toLowerCase().replace(/\W/g, ""));
  if (!meant) return;
  const group = typeof object.apiVersion === "string" ? groupOf(object.apiVersion) : "";
  const isOperators = group.includes(".") && !group.endsWith(".k8s.io");
  if (isOperators || (meant.apiVersion.includes(".") && !meant.apiVersion.includes(".k8s.io/"))) return;
  const { kind, apiVersion, metadata } = object;
  throw new Flaw(
    `has ${JSON.stringify(metadata?.name ?? "an object")} ${place()} with kind ${kind} and apiVersion ${typeof apiVersion === "string" ? apiVersion : "none"}: write kind ${meant.kind} and apiVersion ${meant.apiVersion}`,
  );
}

const isNamed = (value: unknown): value is KubernetesObject =>
  typeof (value as KubernetesObject | null)?.kind === "string" &&
  typeof (value as KubernetesObject).metadata?.name === "string";

/** Takes the objects out of one file's documents. */
export class Lists {
  constructor(
    private readonly visitor: Visitor,
    /** Whether a document that is no Kubernetes object is passed over. */
    private readonly isLenient = false,
    /** What the file's place says that it holds. */
    private readonly implied?: List,
  ) {}

  /** `list` is the enclosing document: the API server's own lists name the kind once, for all their items. */
  add(value: unknown, place: Place, list = this.implied, depth = 0): void {
    if (isNamed(value) && value.kind) return this.visit(value, place, list);
    const object = envelope.safeParse(Array.isArray(value) ? { items: value } : value).data;
    const kind = object?.kind || list?.kind?.replace(/List$/, "");
    // A list has no name, unlike an operator's AllowList.
    const isList = !object?.metadata?.name && Boolean(object?.items || kind?.endsWith("List"));
    if (!object || !(kind || isList) || depth > DEEPEST) {
      if (this.isLenient && !list?.kind) return;
      throw new Flaw(`has something that is not a Kubernetes object ${place()}: each needs a kind`);
    }
    if (kind && !isList) {
      const apiVersion = object.apiVersion ?? (object.kind ? undefined : list?.apiVersion);
      return this.visit({ ...(value as object), kind, apiVersion }, place, list);
    }
    if (object.metadata?.continue)
      throw new Flaw("holds only the first page of a list: write it again with kubectl get");
    object.items?.forEach((item, index) => this.add(item, () => `${place()}, item ${index + 1}`, object, depth + 1));
    this.visitor.list?.(object);
  }

  private visit(object: KubernetesObject, place: Place, list?: List): void {
    refuseMisspelt(object, place);
    this.visitor.object(object, place, list !== undefined);
  }
}
