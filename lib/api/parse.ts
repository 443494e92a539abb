import { z } from "zod";
import { SluiceError } from "./errors";
import { plainFault } from "./plain-faults";

/** Validates what a person gave, and refuses it in one sentence that begins with `what`. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.infer<Schema> {
  const result = schema.safeParse(value, { error: plainFault });
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.length ? `${z.core.toDotPath(path)}: ` : ""}${message.replace(/\.$/, "")}`);
  throw new SluiceError("invalid", `${what} is not valid (${faults.join("; ").slice(0, 500)}).`);
}
