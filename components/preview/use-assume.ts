import { useMemo, useSyncExternalStore } from "react";
import { parseAsArrayOf, parseAsBoolean, parseAsString, useQueryStates } from "nuqs";
import type { Params } from "@/components/api/http";
import { assumeSchema, isWhatIf, type Assume } from "@/lib/api/what-if";

type Manifests = NonNullable<Assume["apply"]>;

const PARAMETERS = {
  addNodes: parseAsArrayOf(parseAsString).withDefault([]),
  lose: parseAsBoolean.withDefault(false),
};

/** Manifests go in the fragment: it is not sent, so no server's limit on a URL applies, and no proxy logs it. */
const FRAGMENT = "#apply=";

export const fragmentOf = (apply: Manifests = []): string =>
  apply.length > 0 ? FRAGMENT + encodeURIComponent(JSON.stringify(apply)) : "";

function manifestsIn(fragment: string): Manifests {
  if (!fragment.startsWith(FRAGMENT)) return [];
  try {
    return assumeSchema.shape.apply.unwrap().parse(JSON.parse(decodeURIComponent(fragment.slice(FRAGMENT.length))));
  } catch {
    // The server refuses this one, so a link that was cut short does not pass for the cluster as it is.
    return [{}];
  }
}

/** Back fires no `hashchange` where the query changes too. */
const MOVES = ["hashchange", "popstate"];

function onFragment(changed: () => void): () => void {
  for (const move of MOVES) addEventListener(move, changed);
  return () => MOVES.forEach((move) => removeEventListener(move, changed));
}

const wordsOf = ({ addNodes = [] }: Assume): string[] => addNodes.map(({ like, count }) => `${like}:${count}`);

export const assumeParams = (assume: Assume = {}): Params => ({
  addNodes: wordsOf(assume).join(),
  lose: assume.lose || undefined,
});

/** What the page supposes, as its address has it. */
export function useAssume(): [Assume | undefined, (assume: Assume | undefined) => void] {
  const [{ addNodes, lose }, setParameters] = useQueryStates(PARAMETERS);
  const fragment = useSyncExternalStore(
    onFragment,
    () => location.hash,
    () => "",
  );
  const assume: Assume = {
    addNodes: addNodes.map((word) => {
      const [like = "", count = 1] = word.split(":");
      return { like, count: Number(count) };
    }),
    apply: useMemo(() => manifestsIn(fragment), [fragment]),
    lose,
  };
  function suppose(next: Assume = {}): void {
    if (fragmentOf(next.apply) !== location.hash) {
      history.replaceState(null, "", location.pathname + location.search + fragmentOf(next.apply));
      dispatchEvent(new HashChangeEvent("hashchange"));
    }
    void setParameters({ addNodes: wordsOf(next), lose: next.lose ?? false });
  }
  return [isWhatIf(assume) ? assume : undefined, suppose];
}
