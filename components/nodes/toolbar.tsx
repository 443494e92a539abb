import clsx from "clsx";
import { ArrowDown, ArrowUp, ChevronDown, LayoutGrid, Rows3, Search, Tag } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode, isPassing } from "@/components/api/http";
import { Button } from "@/components/ui/button";
import { SearchField } from "@/components/ui/field";
import { Menu, MenuChoices } from "@/components/ui/menu";
import { Tail } from "@/components/ui/name";
import { Segmented } from "@/components/ui/segmented";
import type { NodeRow } from "@/lib/api/nodes";
import { choicesOf, type Facet, FACET_NAMES, FACETS, type Order, ORDER_LABELS } from "./filter";
import { useFilters, useLayout } from "./use-view";

const VIEWS = {
  table: (
    <>
      <Rows3 /> Table
    </>
  ),
  map: (
    <>
      <LayoutGrid /> Map
    </>
  ),
};

export function Toolbar({ nodes, selectorError }: { nodes: NodeRow[]; selectorError: Error | null }): ReactNode {
  const [filters, setFilters] = useFilters();
  const [{ view, group }, setLayout] = useLayout();
  return (
    <div role="search" className="flex flex-wrap items-center gap-2">
      <SearchField
        icon={Search}
        aria-label="Search nodes"
        placeholder="Search nodes"
        value={filters.search}
        onChange={({ target }) => void setFilters({ search: target.value })}
        className="flex-1 basis-36 md:max-w-60"
      />
      <SearchField
        icon={Tag}
        aria-label="Label selector"
        aria-invalid={hasCode(selectorError, "invalid")}
        placeholder="Label selector"
        value={filters.selector}
        onChange={({ target }) => void setFilters({ selector: target.value })}
        className="flex-1 basis-36 md:max-w-60"
      />
      <div className="mr-auto flex max-w-full flex-wrap items-center gap-0.5">
        {FACET_NAMES.map((facet) => (
          <FacetMenu key={facet} facet={facet} nodes={nodes} />
        ))}
        {Object.values(filters).some(Boolean) && (
          <Button variant="ghost" className="px-2! underline" onClick={() => void setFilters(null)}>
            Clear
          </Button>
        )}
      </div>
      {view === "map" && (
        <Segmented
          label="Group by"
          value={group}
          choices={{ zone: "By zone", pool: "By pool" }}
          onChange={(group) => void setLayout({ group })}
        />
      )}
      <SortMenu isOnlyWay={view === "map"} />
      <Segmented label="View" value={view} choices={VIEWS} onChange={(view) => void setLayout({ view })} />
      {selectorError && (
        <p role="alert" className="text-bad basis-full">
          {selectorError.message} {isPassing(selectorError) && "Sluice keeps asking."}
        </p>
      )}
    </div>
  );
}

/** For where the table's headers are out of sight. Choosing an order again reverses it. */
function SortMenu({ isOnlyWay }: { isOnlyWay: boolean }): ReactNode {
  const [{ sort, descending }, setLayout] = useLayout();
  const trigger = (
    <Button icon={descending ? ArrowDown : ArrowUp} className={clsx(!isOnlyWay && "xl:hidden")}>
      Sort: {ORDER_LABELS[sort]}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices
        value={sort}
        choices={Object.entries(ORDER_LABELS).map(([value, label]) => ({
          value,
          label,
          note: value === sort && "Reverse",
        }))}
        onChange={(order) => void setLayout({ sort: order as Order, descending: order === sort && !descending })}
      />
    </Menu>
  );
}

function FacetMenu({ facet, nodes }: { facet: Facet; nodes: NodeRow[] }): ReactNode {
  const [filters, setFilters] = useFilters();
  const value = filters[facet];
  const trigger = (
    <Button variant={value ? "secondary" : "ghost"} className={clsx("max-w-56 gap-1! px-2!", value && "mr-1")}>
      <Tail>{[FACETS[facet].label, value].filter(Boolean).join(": ")}</Tail>
      <ChevronDown className="size-3 max-sm:hidden" />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <FacetChoices facet={facet} nodes={nodes} value={value} onChange={(next) => void setFilters({ [facet]: next })} />
    </Menu>
  );
}

interface ChoicesProps {
  facet: Facet;
  nodes: NodeRow[];
  value: string;
  onChange: (value: string) => void;
}

/** Apart from its menu, so that nodes are counted only while it is open. */
function FacetChoices({ facet, nodes, ...choice }: ChoicesProps): ReactNode {
  return <MenuChoices choices={[{ value: "", label: "Any" }, ...choicesOf(nodes, facet)]} {...choice} />;
}
