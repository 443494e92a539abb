import {
  parseAsArrayOf,
  parseAsBoolean,
  parseAsString,
  parseAsStringLiteral,
  useQueryState,
  useQueryStates,
  type UseQueryStatesReturn,
} from "nuqs";
import { useMemo } from "react";
import type { NodeRow } from "@/lib/api/nodes";
import { ORDER_NAMES } from "./filter";

const text = parseAsString.withDefault("");

const FILTERS = {
  search: text,
  selector: text,
  status: text,
  verdict: text,
  zone: text,
  pool: text,
  kubelet: text,
  kernel: text,
};

const LAYOUT = {
  view: parseAsStringLiteral(["table", "map"]).withDefault("table"),
  group: parseAsStringLiteral(["zone", "pool"]).withDefault("zone"),
  sort: parseAsStringLiteral(ORDER_NAMES).withDefault("name"),
  descending: parseAsBoolean.withDefault(false),
};

const NAMES = parseAsArrayOf(parseAsString).withDefault([]);

export const useFilters = (): UseQueryStatesReturn<typeof FILTERS> => useQueryStates(FILTERS);

export const useLayout = (): UseQueryStatesReturn<typeof LAYOUT> => useQueryStates(LAYOUT);

export interface Selection {
  names: ReadonlySet<string>;
  set: (nodes: NodeRow[], selected: boolean) => void;
  clear: () => void;
}

export function useSelection(): Selection {
  const [list, setList] = useQueryState("selected", NAMES);
  const names = useMemo(() => new Set(list), [list]);
  return {
    names,
    set: (nodes, selected) => {
      const changed = new Set(nodes.map(({ name }) => name));
      void setList((old) => [...old.filter((name) => !changed.has(name)), ...(selected ? changed : [])]);
    },
    clear: () => void setList(null),
  };
}
