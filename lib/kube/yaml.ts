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

export function parseYaml(text: string, dialect: keyof typeof DIALECTS): unknown[] {
  try {
    return loadAll(text, null, DIALECTS[dialect]);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new InvalidYaml("nested too deeply");
    throw new InvalidYaml(error.reason, error.mark && error.mark.line + 1);
  }
}
