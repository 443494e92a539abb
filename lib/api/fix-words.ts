import { FLAGS, shellLine } from "./command";
import type { Amendment, Fix } from "./what-if";

/** A fix, what it costs and what it leads to. */
export function fixWords({ title, cost, verdict, leaves }: Fix): string {
  const harm = leaves.length > 0 ? ` But then: ${leaves.join(" ")}` : "";
  return `${title}. ${cost}${harm} With it the preview is ${verdict}.`;
}

function optionWords([name, value]: [string, boolean | number | string]): string[] {
  const flag = FLAGS[name as keyof typeof FLAGS];
  if (typeof value === "boolean") return [value ? flag : `${flag}=false`];
  if (typeof value === "number" && value < 0) return [`${flag}=${value}`];
  return [flag, name === "waitForJobsSeconds" ? `${Number(value) / 60}m` : `${value}`];
}

/** The flags that give these options, and that suppose these nodes in a preview. */
export const amendmentFlags = ({ options = {}, assume }: Amendment): string =>
  shellLine(
    ...Object.entries(options).flatMap(optionWords),
    ...(assume?.addNodes ?? []).flatMap(({ like, count }) => ["--add-node", `${like}=${count}`]),
  );
