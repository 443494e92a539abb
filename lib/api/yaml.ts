import { CORE_SCHEMA, loadAll, Type, YAMLException } from "js-yaml";

const mergeKey = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
const yesOrNo = new Type("tag:yaml.org,2002:bool-1.1", {
  kind: "scalar",
  resolve: (text: string) => /^(y|yes|on|n|no|off)$/i.test(text),
  construct: (text: string) => /^(y|yes|on)$/i.test(text),
});

/** Without dates, which Kubernetes reads as text. */
const schema = CORE_SCHEMA.extend({ implicit: [mergeKey] });
const DIALECTS = {
  objects: { schema },
  /** The last of two equal keys counts, as for the API server. */
  redacted: { schema, json: true },
  /** Like kubectl: `yes` is true, and the last of two equal keys counts. */
  kubeconfig: { schema: schema.extend({ implicit: [yesOrNo] }), json: true },
};

/** The parser's own message quotes the line, which may hold a credential. `reason` may quote an alias's name. */
export class InvalidYaml extends Error {
  constructor(
    readonly reason: string,
    line?: number,
  ) {
    super(`is not valid YAML${line ? ` at line ${line}` : ""}`);
  }
}

/** Aliases may add this much to a text. The parser shares their values, but whatever reads those goes through each. */
const ALIAS_ALLOWANCE = 2 ** 22;

/** About the length of the value when it is written out without aliases. */
function expandedSize(value: unknown, known = new Map<object, number>()): number {
  if (!(value instanceof Object)) return typeof value === "string" ? value.length + 1 : 1;
  let size = known.get(value);
  if (size === undefined) {
    known.set(value, NaN);
    size = Object.values(value).reduce((sum: number, part) => sum + expandedSize(part, known), 1);
    known.set(value, size);
  }
  return size;
}

export function parseYaml(text: string, dialect: keyof typeof DIALECTS): unknown[] {
  let documents: unknown[];
  let size: number;
  try {
    documents = loadAll(text, null, DIALECTS[dialect]);
    size = /(^|[\s[{,])&\S/.test(text) ? expandedSize(documents) : 0;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new InvalidYaml("nested too deeply");
    throw new InvalidYaml(error.reason, error.mark && error.mark.line + 1);
  }
  if (Number.isNaN(size)) throw new InvalidYaml("an alias that contains itself is not a Kubernetes object");
  if (size > text.length + ALIAS_ALLOWANCE) throw new InvalidYaml("its aliases add more than the limit of 4 MiB");
  return documents;
}
