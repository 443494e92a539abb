import { type ReactNode, useMemo } from "react";
import clsx from "clsx";
import { nodePath, previewPath } from "@/components/api/paths";
import { Link } from "@/components/ui/link";
import { Meter } from "@/components/ui/meter";
import { Line, Name } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { useBox } from "@/components/ui/use-box";
import { VirtualList } from "@/components/ui/virtual-list";
import { count } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import { mapRows } from "./map-rows";
import { cordonWords, nodeLook, VerdictLine, verdictLook } from "./node-state";
import type { NodeViewProps } from "./node-table";
import { SelectBox } from "./select-box";
import { useLayout } from "./use-view";

const TILE_WIDTH = 280;

export function NodeMap({ nodes, ...view }: NodeViewProps): ReactNode {
  const [{ group }] = useLayout();
  const [ref, { width }] = useBox();
  const columns = Math.max(1, Math.floor(width / TILE_WIDTH));
  const rows = useMemo(() => mapRows(nodes, group, columns), [nodes, group, columns]);
  return (
    <section ref={ref} aria-label="Node map">
      <VirtualList items={rows} keyOf={({ key }) => key} height={160} itemClassName="pb-3">
        {({ heading, nodes: members }) =>
          heading ? (
            <div className="flex items-center gap-2.5 pt-2 pl-3.25">
              <SelectBox label={`all in ${heading}`} nodes={members} selection={view.selection} />
              <h2 className="min-w-0 text-base font-semibold">{heading}</h2>
              <span className="text-muted shrink-0">{count(members.length, "node")}</span>
            </div>
          ) : (
            <div className="grid gap-3" style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }}>
              {members.map((node) => (
                <Tile key={node.name} node={node} {...view} />
              ))}
            </div>
          )
        }
      </VirtualList>
    </section>
  );
}

function Tile({ node, phases, selection }: Omit<NodeViewProps, "nodes"> & { node: NodeRow }): ReactNode {
  const { name, drain } = node;
  const versions = [node.kubeletVersion, node.kernelVersion].filter(Boolean).join(" · ");
  return (
    <article aria-label={name} className={clsx("card flex flex-col", selection.names.has(name) && "border-accent")}>
      <div className="grid flex-1 grid-cols-1 content-start gap-1 p-3">
        <div className="flex items-center gap-2.5">
          <SelectBox label={name} nodes={[node]} selection={selection} />
          <Link href={nodePath(name)} className="mr-auto min-w-0 rounded font-medium hover:underline">
            <Name of={name} />
          </Link>
          <span className="max-w-2/5 shrink-0 text-xs">
            <Status look={nodeLook(node, phases.get(name)?.look)} />
          </span>
        </div>
        <div className="mb-1">
          <Name of={versions} muted />
          <Line muted>{cordonWords(node)}</Line>
        </div>
        {(["cpu", "memory", "pods"] as const).map((resource) => (
          <Meter key={resource} resource={resource} used={node.requested} allocatable={node.allocatable} labelled />
        ))}
      </div>
      <Link
        href={previewPath([name])}
        data-tone={verdictLook(drain).tone}
        className="bg-fill/6 hover:bg-fill/10 relative -outline-offset-2 rounded-b-[7px] border-t px-3 py-2"
      >
        <span className="sr-only">Preview draining {name}: </span>
        <VerdictLine drain={drain} />
      </Link>
    </article>
  );
}
