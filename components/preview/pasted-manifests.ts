import { z } from "zod";
import { objectsIn, type RawObject, withoutSecrets } from "@/lib/api/manifests";
import { fragmentOf } from "./use-assume";

/** Browsers drop an address that is not much longer than this. */
const LONGEST_LINK = 1_000_000;

const manifestSchema = z.looseObject({ kind: z.string(), metadata: z.looseObject({ name: z.string() }) });

export function manifestName(object: RawObject): string {
  const manifest = manifestSchema.safeParse(object).data;
  return manifest ? `${manifest.kind} ${manifest.metadata.name}` : "Not readable: was the link cut short?";
}

/** The objects in pasted YAML or JSON, as they may travel in a link. */
export async function readPasted(text: string): Promise<RawObject[]> {
  const { InvalidYaml, parseYaml } = await import("@/lib/api/yaml");
  let documents: unknown[];
  try {
    documents = parseYaml(text, "objects");
  } catch (error) {
    if (!(error instanceof InvalidYaml)) throw error;
    throw new Error(`This ${error.message}: ${error.reason}.`, { cause: error });
  }
  const objects = objectsIn(documents).map((object, index) => {
    const manifest = manifestSchema.safeParse(object).data;
    if (!manifest) throw new Error(`Manifest ${index + 1} is no Kubernetes object: it needs a kind and a name.`);
    return manifest;
  });
  if (objects.length === 0) throw new Error("Paste at least one manifest.");
  const manifests = withoutSecrets(objects);
  if (fragmentOf(manifests).length > LONGEST_LINK)
    throw new Error("That is too much for a link: paste fewer, or use sluice preview --apply.");
  return manifests;
}
