import { type ReactNode, useState } from "react";
import { Ban, TriangleAlert } from "lucide-react";
import { nodePath, previewPath, runPath } from "@/components/api/paths";
import { Button, ButtonLink } from "@/components/ui/button";
import { formatNumber } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import type { Look } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { Ago } from "@/components/ui/time";
import { count } from "@/lib/api/common";
import { durationText } from "@/lib/api/duration";
import type { NodesReply } from "@/lib/api/nodes";
import { concernsOf, type Concern } from "./concern";
import { CordonButton } from "./cordon-buttons";
import { CordonNotes } from "./cordon-notes";
import type { Phases } from "./queries";

const AT_FIRST = 5;
/** What a spot instance gets on AWS. The preview has a field for another. */
const NOTICE_SECONDS = 120;

export const concernLook = ({ node, summary }: Concern): Look =>
  node.trouble
    ? { label: `${summary}.`, tone: "bad", icon: TriangleAlert }
    : { label: `${summary}.`, tone: "warn", icon: Ban };

export function ConcernDetails({ concern: { node, since } }: { concern: Concern }): ReactNode {
  return (
    <>
      {since !== undefined && (
        <span className="block">
          It began <Ago time={since} />.
        </span>
      )}
      <CordonNotes node={node} />
    </>
  );
}

/** The one thing to do about it. A node that a run has claimed is dealt with on that run's page. */
export function ConcernAction({ concern: { node, kind } }: { concern: Concern }): ReactNode {
  const { name, cordon } = node;
  if (cordon?.run) return <ButtonLink href={runPath(cordon.run)}>Open its run</ButtonLink>;
  switch (kind) {
    case "termination-notice":
      return (
        <ButtonLink href={previewPath([name], { deadlineSeconds: NOTICE_SECONDS })}>
          Drain within {durationText(NOTICE_SECONDS)}…
        </ButtonLink>
      );
    case "unreachable":
      return <ButtonLink href={previewPath([name])}>Recover its pods…</ButtonLink>;
    case "not-ready":
    case "condition":
      return <ButtonLink href={previewPath([name])}>Move its pods…</ButtonLink>;
    case "left-behind":
    case "long-cordon":
      return <CordonButton verb="Uncordon" nodes={[node]} />;
  }
}

const COLUMNS: Column<Concern>[] = [
  {
    name: "Node",
    className: "flex-1",
    cell: ({ node: { name } }) => (
      <Link href={nodePath(name)} className="block w-fit max-w-full rounded py-0.5 font-medium hover:underline">
        <Name of={name} />
      </Link>
    ),
  },
  {
    name: "What is wrong",
    className: "md:flex-3",
    wraps: true,
    cell: (concern) => (
      <>
        <Status look={concernLook(concern)} />
        <div className="text-muted pl-5 text-xs">
          <ConcernDetails concern={concern} />
        </div>
      </>
    ),
  },
  { name: "Action", className: "flex justify-end md:w-40", cell: (concern) => <ConcernAction concern={concern} /> },
];

/** A roll takes a node down on purpose, and has its own deadline for its return. */
export const isAwayOnPurpose = (phases: Phases, name: string): boolean =>
  ["maintenance", "returning"].includes(phases.get(name)?.phase ?? "");

export function Attention({ reply, phases }: { reply: NodesReply; phases: Phases }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const concerns = concernsOf(reply.nodes, reply.syncedAt).filter(({ node }) => !isAwayOnPurpose(phases, node.name));
  if (concerns.length === 0) return null;
  const toggle = concerns.length > AT_FIRST && (
    <Button size="small" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? "Show fewer" : `Show all ${formatNumber(concerns.length)}`}
    </Button>
  );
  return (
    <Section title="Needs attention" note={count(concerns.length, "node")} action={toggle}>
      <Table
        label="Needs attention"
        columns={COLUMNS}
        rows={showsAll ? concerns : concerns.slice(0, AT_FIRST)}
        keyOf={({ node }) => node.name}
        rowHeight={50}
      />
    </Section>
  );
}
