import clsx from "clsx";
import { scaleSqrt } from "d3-scale";
import { linkHorizontal } from "d3-shape";
import { type ReactNode, useMemo, useState } from "react";
import { NEW_NODES, OUTCOMES } from "@/components/ui/look";
import { Meter } from "@/components/ui/meter";
import { Line, Tail } from "@/components/ui/name";
import { Badge, Status } from "@/components/ui/status";
import { count, listed } from "@/lib/api/common";
import type { NodeLoad, Preview } from "@/lib/api/preview";
import { type FlowBox, flowOf } from "./flow";

/** Every box has the same height, so the curves need no measuring. */
const PITCH = 68;
const GAP = 8;
const curve = linkHorizontal();

export function FlowPicture({ preview }: { preview: Preview }): ReactNode {
  const { sources, targets, links } = useMemo(() => flowOf(preview.pods, preview.loads), [preview.pods, preview.loads]);
  const [pointedAt, setPointedAt] = useState<FlowBox>();
  const height = Math.max(sources.length, targets.length) * PITCH;
  const middleOf = (box: FlowBox, side: FlowBox[]): number =>
    height / 2 + (side.indexOf(box) - (side.length - 1) / 2) * PITCH;
  const thickness = scaleSqrt([0, Math.max(12, ...links.map(({ pods }) => pods))], [0, 16]);

  const column = (label: string, boxes: FlowBox[], contentOf: (box: FlowBox) => ReactNode): ReactNode => (
    <ul aria-label={label} className="min-w-0 self-center">
      {boxes.map((box) => (
        <li
          key={box.key}
          data-tone={OUTCOMES[box.outcome].tone}
          onPointerEnter={() => setPointedAt(box)}
          onPointerLeave={() => setPointedAt(undefined)}
          className="flex"
          style={{ height: PITCH, paddingBlock: GAP / 2 }}
        >
          <div
            className={clsx(
              "flex min-w-0 flex-1 items-center gap-4 rounded-md border px-3",
              box.nodes.length > 0 && !box.added ? "bg-page border-edge" : "border-fill/60 bg-fill/6 border-dashed",
            )}
          >
            {contentOf(box)}
          </div>
        </li>
      ))}
    </ul>
  );

  return (
    <div className="card grid grid-cols-[minmax(0,2fr)_minmax(0,1fr)_minmax(0,4fr)] p-3 md:grid-cols-[minmax(0,2fr)_minmax(0,2fr)_minmax(0,5fr)] md:px-4">
      {column("Drained nodes", sources, (box) => (
        <Words box={box} detail={count(box.pods.length, "pod")} />
      ))}
      <svg aria-hidden viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" className="w-full" style={{ height }}>
        {links.map(({ source, target, pods }) => (
          <path
            key={`${source.key} ${target.key}`}
            d={curve({ source: [0, middleOf(source, sources)], target: [100, middleOf(target, targets)] }) ?? ""}
            data-tone={OUTCOMES[target.outcome].tone}
            strokeWidth={Math.max(1, thickness(pods))}
            vectorEffect="non-scaling-stroke"
            opacity={!pointedAt ? 0.4 : pointedAt === source || pointedAt === target ? 0.8 : 0.1}
            className="stroke-fill fill-none transition-opacity"
          />
        ))}
      </svg>
      {column("Where their pods go", targets, (box) => (
        <Target box={box} load={preview.loads.find(({ node }) => box.key === `node/${node}`)} />
      ))}
    </div>
  );
}

function Words({ box: { nodes, outcome, added }, detail }: { box: FlowBox; detail: string }): ReactNode {
  return (
    <div className="min-w-0 flex-1">
      <div className="flex items-center gap-2 font-medium">
        {nodes.length === 0 && <Status look={OUTCOMES[outcome]} />}
        {nodes.length > 0 && <Tail>{nodes.length === 1 ? nodes[0] : `${nodes.length} other nodes`}</Tail>}
        {added && <Badge look={NEW_NODES[added]} />}
      </div>
      <Line muted>{detail}</Line>
    </div>
  );
}

function Target({ box, load }: { box: FlowBox; load?: NodeLoad }): ReactNode {
  const names = [...new Set(box.pods.map(({ workload }) => workload.name))];
  return (
    <>
      <Words box={box} detail={`${count(box.pods.length, "pod")}: ${listed(names)}`} />
      {load && (
        <div className="grid w-48 shrink-0 gap-1 max-md:hidden">
          <Meter resource="cpu" before={load.before} used={load.after} allocatable={load.allocatable} labelled />
          <Meter resource="memory" before={load.before} used={load.after} allocatable={load.allocatable} labelled />
        </div>
      )}
    </>
  );
}
