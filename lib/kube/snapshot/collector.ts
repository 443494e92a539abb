import { z } from "zod";
import { messageOf } from "@/lib/api/errors";
import { ClusterState } from "@/lib/cluster/state";
import { convert } from "../objects/convert";
import { struct } from "../objects/fields";
import { resourceFor, RESOURCES } from "../objects/resources";
import { contentsSchema, Flaw, FORMAT_VERSION, type Contents } from "./format";

const envelope = struct({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: struct({ name: z.unknown(), continue: z.string() }).catch({}),
  items: z.array(z.unknown()).optional().catch(undefined),
  sluice: contentsSchema.optional().catch(undefined),
});

/** An array of Lists of objects. The limit also ends a YAML alias that contains itself. */
const DEEPEST = 3;

/** Gathers a file's documents into a cluster. `place` says where in the file a value is, for errors. */
export class Collector {
  private readonly state = new ClusterState();
  private contents?: Contents;

  /** `list` is the enclosing document: the API server's own lists name the kind once, for all their items. */
  add(value: unknown, place: () => string, list?: z.infer<typeof envelope>, depth = 0): void {
    const object = envelope.safeParse(Array.isArray(value) ? { items: value } : value).data;
    const kind = object?.kind || list?.kind?.replace(/List$/, "");
    // A list has no name, unlike an operator's AllowList.
    const isList = !object?.metadata?.name && (kind ? kind.endsWith("List") : Boolean(object?.items));
    if (!object || !(kind || isList) || depth > DEEPEST) {
      throw new Flaw(`has something that is not a Kubernetes object ${place()}: each needs a kind`);
    }
    if (isList) {
      this.noteList(object);
      object.items?.forEach((item, index) => this.add(item, () => `${place()}, item ${index + 1}`, object, depth + 1));
      return;
    }
    const resource = resourceFor({ kind, apiVersion: object.apiVersion ?? (object.kind ? null : list?.apiVersion) });
    try {
      if (resource) this.state.put(convert(resource, value));
    } catch (error) {
      throw new Flaw(`is malformed ${place()}: ${messageOf(error)}`);
    }
  }

  finish(): ClusterState {
    const { state, contents } = this;
    for (const { kind } of RESOURCES) {
      if (state.all(kind).length > 0 || contents?.listed.includes(kind)) continue;
      state.gaps.set(kind, contents?.forbidden.includes(kind) ? "forbidden" : "absent");
    }
    if (state.gaps.has("Node")) throw new Flaw("holds no nodes: write one with `sluice snapshot`, or include nodes");
    return state;
  }

  private noteList({ metadata, sluice }: z.infer<typeof envelope>): void {
    if (metadata?.continue) throw new Flaw("holds only the first page of a list: write it again with kubectl get");
    if (sluice && sluice.version > FORMAT_VERSION) {
      throw new Flaw(`has format ${sluice.version}, and this Sluice reads up to ${FORMAT_VERSION}: upgrade Sluice`);
    }
    this.contents = sluice ?? this.contents;
  }
}
