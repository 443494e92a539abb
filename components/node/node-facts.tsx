import type { ReactNode } from "react";
import { Fold, Section } from "@/components/ui/section";
import { Ago } from "@/components/ui/time";
import { count } from "@/lib/api/common";
import { isTrouble } from "@/lib/api/conditions";
import type { NodeDetail } from "@/lib/api/nodes";

export function NodeFacts({ node }: { node: NodeDetail }): ReactNode {
  const labels = Object.entries(node.labels).map(([key, value]) => `${key}=${value}`);
  const taints = node.taints.map(({ key, value, effect }) => `${key}${value && `=${value}`}:${effect}`);
  return (
    <div className="grid grid-cols-1 content-start gap-6">
      <Section title="Details">
        <dl className="card divide-y">
          <Fact label="Kubelet">{node.kubeletVersion}</Fact>
          <Fact label="Kernel">{node.kernelVersion}</Fact>
          <Fact label="System">{node.osImage}</Fact>
          <Fact label="Created">
            <Ago time={node.createdAt} />
          </Fact>
        </dl>
      </Section>
      <Section title="Conditions">
        <dl className="card divide-y">
          {node.conditions.map(({ type, status, reason, message, since }) => (
            <Fact key={type} label={type}>
              <span className={isTrouble({ type, status }) ? "text-bad font-semibold" : ""}>{status}</span>
              {since !== undefined && (
                <span className="text-muted">
                  , <Ago time={since} />
                </span>
              )}
              <span className="text-muted block text-xs">{message ?? reason}</span>
            </Fact>
          ))}
        </dl>
      </Section>
      <Section title="Taints" note={taints.length === 0 && "None"}>
        {taints.length > 0 && <Tags tags={taints} />}
      </Section>
      <Fold label={count(labels.length, "label")}>
        <Tags tags={labels} />
      </Fold>
    </div>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-between gap-4 px-3 py-2">
      <dt className="text-muted max-w-1/2 shrink-0">{label}</dt>
      <dd className="min-w-0 text-right">{children ?? "Not reported"}</dd>
    </div>
  );
}

function Tags({ tags }: { tags: string[] }): ReactNode {
  return (
    <ul className="flex flex-wrap gap-1.5">
      {tags.map((tag) => (
        <li key={tag} className="bg-surface rounded-md border px-2 py-1 font-mono text-xs">
          {tag}
        </li>
      ))}
    </ul>
  );
}
