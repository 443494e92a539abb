import { SluiceError } from "@/lib/api/errors";

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
  values: readonly string[];
}

/** All requirements must hold, so the empty selector matches everything. `matchLabels` become `In`. */
export type Selector = readonly Requirement[];

export interface NodeSelectorTerm {
  labels: Selector;
  fields: Selector;
}

/** Any one term must hold. */
export type NodeSelector = readonly NodeSelectorTerm[];

/** `constructor` is a valid label key, so inherited properties must not count. */
export const labelValue = (labels: Labels, key: string): string | undefined =>
  Object.hasOwn(labels, key) ? labels[key] : undefined;

const asInteger = (text: string | undefined): number => (text && /^[+-]?\d+$/.test(text) ? Number(text) : NaN);

function holds({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = labelValue(labels, key);
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return asInteger(value) > asInteger(values[0]);
    case "Lt":
      return asInteger(value) < asInteger(values[0]);
  }
}

/** An absent selector matches nothing. */
export const matches = (selector: Selector | undefined, labels: Labels): boolean =>
  selector !== undefined && selector.every((requirement) => holds(requirement, labels));

/** Unlike an empty label selector, an empty node selector term matches nothing. */
export const matchesTerm = (term: NodeSelectorTerm, node: { name: string; labels: Labels }): boolean =>
  term.labels.length + term.fields.length > 0 &&
  matches(term.labels, node.labels) &&
  (term.fields.length === 0 || matches(term.fields, { "metadata.name": node.name }));

export const selectorOf = (labels: Labels): Selector =>
  Object.entries(labels).map(([key, value]) => ({ key, operator: "In", values: [value] }));

const KEY = String.raw`(\w[\w./-]*)`;
const VALUE = String.raw`[\w.-]*`;
const PRESENCE = new RegExp(String.raw`^(!?)\s*${KEY}$`);
const COMPARISON = new RegExp(String.raw`^${KEY}\s*(==?|!=|[<>](?=\s*\d+$))\s*(${VALUE})$`);
const MEMBERSHIP = new RegExp(String.raw`^${KEY}\s+(in|notin)\s*\(([\w.,\s-]*)\)$`);
const OPERATORS: Readonly<Record<string, Requirement["operator"]>> = {
  "!=": "NotIn",
  notin: "NotIn",
  ">": "Gt",
  "<": "Lt",
};

/** Far more than anyone writes. Parsing takes time by the square of the length. */
const LONGEST_SELECTOR = 4096;

/** Reads kubectl's `-l` syntax. */
export function parseSelector(text: string): Selector {
  if (text.length > LONGEST_SELECTOR) {
    throw new SluiceError(
      "invalid",
      `A label selector may have ${LONGEST_SELECTOR} characters, and this has ${text.length}: shorten it.`,
    );
  }
  if (text.trim() === "") return [];
  return text.split(/,(?![^(]*\))/).map((part): Requirement => {
    const clause = part.trim();
    const [, not, present] = PRESENCE.exec(clause) ?? [];
    if (present) return { key: present, operator: not ? "DoesNotExist" : "Exists", values: [] };
    const [, key, operator = "", values = ""] = COMPARISON.exec(clause) ?? MEMBERSHIP.exec(clause) ?? [];
    if (!key) {
      throw new SluiceError(
        "invalid",
        `"${clause}" is not a label selector: write key=value, key!=value, key in (a,b), key or !key.`,
      );
    }
    return { key, operator: OPERATORS[operator] ?? "In", values: values.split(",").map((value) => value.trim()) };
  });
}
