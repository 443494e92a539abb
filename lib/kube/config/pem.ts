import { readFileSync } from "node:fs";
import { fileProblem } from "../files";
import { besideFile, brokenKubeconfig } from "./file";

type Nullable = string | null | undefined;

/** A file that a kubeconfig entry names. */
export function readBeside(entry: { file: string }, path: string): string {
  const file = besideFile(entry, path);
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw brokenKubeconfig(entry.file, `names ${file}, which ${fileProblem(error as NodeJS.ErrnoException)}`);
  }
}

/** A certificate or key, given in base64 under `FIELD-data` or as a path under `FIELD`. */
export function pemOf<Field extends string>(
  entry: { file: string } & { [_ in Field | `${Field}-data`]?: Nullable },
  field: Field,
): string | undefined {
  const { [field]: path, [`${field}-data`]: data } = entry as Record<string, Nullable>;
  const pem = data ? Buffer.from(data, "base64").toString() : path ? readBeside(entry, path) : undefined;
  if (pem?.includes("-----BEGIN") === false)
    throw brokenKubeconfig(entry.file, `has a ${field} that is not in PEM form`);
  return pem;
}
