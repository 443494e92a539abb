import { type ReactNode, useId, useState } from "react";
import { FlaskConical, X } from "lucide-react";
import { useMutation } from "@tanstack/react-query";
import { useNodes } from "@/components/nodes/queries";
import { Button } from "@/components/ui/button";
import { CheckField } from "@/components/ui/checkbox";
import { Field, textOf } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Fold, Section } from "@/components/ui/section";
import { listed } from "@/lib/api/common";
import { fixKey } from "@/lib/api/finding-groups";
import { amended, moreNodes, MOST_ADDED_NODES, whatIfWords, type Assume, type WhatIf } from "@/lib/api/what-if";
import { StepCommands } from "./fixes";
import { manifestName, readPasted } from "./pasted-manifests";
import { useAssume } from "./use-assume";
import { useTriedSteps } from "./use-tried-steps";

const FORM = "grid grid-cols-1 gap-2";

export function WhatIfPanel({ nodes }: { nodes: string[] }): ReactNode {
  const [assume, suppose] = useAssume();
  const { addNodes = [], apply = [], lose = false } = assume ?? {};
  const add = (more: Assume): void => suppose(amended({ assume }, { assume: more }).assume);
  return (
    <Section title="What if" note="Changes only the preview">
      <div className="card divide-y *:px-4 *:py-2.5">
        <Fold label="Add nodes" defaultOpen={addNodes.length > 0}>
          <Supposed
            names={addNodes.map((added) => moreNodes([added]))}
            onRemove={(index) => suppose({ ...assume, addNodes: addNodes.toSpliced(index, 1) })}
          />
          <AddNodes like={nodes[0]} onAdd={add} />
        </Fold>
        <Fold label="Apply manifests" defaultOpen={apply.length > 0}>
          <Supposed
            names={apply.map(manifestName)}
            onRemove={(index) => suppose({ ...assume, apply: apply.toSpliced(index, 1) })}
          />
          <PasteManifests onAdd={add} />
        </Fold>
        <CheckField
          label={nodes.length > 1 ? "Lose these nodes" : "Lose this node"}
          hint="At once: no eviction, no budget, no order."
          checked={lose}
          onChange={(lose) => suppose({ ...assume, lose })}
        />
      </div>
    </Section>
  );
}

function Supposed({ names, onRemove }: { names: string[]; onRemove: (index: number) => void }): ReactNode {
  if (names.length === 0) return null;
  return (
    <ul className="mb-3 grid max-h-56 grid-cols-1 gap-1 overflow-y-auto">
      {names.map((name, index) => (
        <li key={index} className="bg-raised flex items-center justify-between gap-2 rounded-md pl-2.5">
          <span className="min-w-0 py-1">{name}</span>
          <Button variant="ghost" size="icon" icon={X} aria-label={`Remove ${name}`} onClick={() => onRemove(index)} />
        </li>
      ))}
    </ul>
  );
}

function AddNodes({ like, onAdd }: { like?: string; onAdd: (more: Assume) => void }): ReactNode {
  const list = useId();
  const names = useNodes().value?.nodes.map(({ name }) => name) ?? [];
  const [problem, setProblem] = useState<string>();
  function submit(form: FormData): void {
    const [name, count] = [textOf(form, "like") || like || "", Number(textOf(form, "count"))];
    setProblem(names.includes(name) ? undefined : "No node has this name.");
    if (names.includes(name)) onAdd({ addNodes: [{ like: name, count }] });
  }
  return (
    <form
      className={FORM}
      onSubmit={(event) => {
        event.preventDefault();
        submit(new FormData(event.currentTarget));
      }}
    >
      <div className="grid grid-cols-[4.5rem_minmax(0,1fr)] gap-2">
        <Field label="How many" name="count" type="number" required min={1} max={MOST_ADDED_NODES} defaultValue={1} />
        <Field label="Like node" name="like" list={list} placeholder={like} spellCheck={false} problem={problem} />
      </div>
      <datalist id={list}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button type="submit">Suppose these nodes</Button>
    </form>
  );
}

function PasteManifests({ onAdd }: { onAdd: (more: Assume) => void }): ReactNode {
  const note = useId();
  const [text, setText] = useState("");
  const { mutate, error } = useMutation({ mutationFn: () => readPasted(text) });
  const suppose = (): void =>
    mutate(undefined, {
      onSuccess(apply) {
        onAdd({ apply });
        setText("");
      },
    });
  return (
    <div className={FORM}>
      <textarea
        aria-label="Manifests"
        aria-describedby={note}
        aria-invalid={error !== null}
        placeholder="YAML or JSON, or what helm template or kustomize build prints"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
        className="input h-32 py-1.5 font-mono text-xs"
      />
      <p id={note} role={error ? "alert" : undefined} className={error ? "text-bad text-xs" : "text-muted text-xs"}>
        {error?.message ?? "They are kept in the link, without data, environment or commands."}
      </p>
      <Button onClick={suppose}>Suppose these manifests</Button>
    </div>
  );
}

/** It is there as soon as the address supposes something, answered or not. */
export function WhatIfNotice({ whatIf }: { whatIf?: WhatIf }): ReactNode {
  const [assume, suppose] = useAssume();
  const { supposed } = useTriedSteps();
  if (!assume) return null;
  const { changes = [], ignored = [], applied } = whatIf ?? {};
  return (
    <>
      <Notice
        look={{ label: "This is a what-if.", tone: applied ? "good" : "accent", icon: FlaskConical }}
        action={
          <Button size="small" onClick={() => suppose(undefined)}>
            Back to the real cluster
          </Button>
        }
      >
        {whatIf && whatIfWords(whatIf)} No run can start from a what-if.
        {changes.length > 0 && <span className="block">{listed(changes, 8)}.</span>}
        {ignored.length > 0 && <span className="text-muted block">No bearing on a drain: {listed(ignored)}.</span>}
      </Notice>
      {supposed.length > 0 && !applied && (
        <Section title="To make it so">
          {supposed.map((step) => (
            <div key={fixKey(step)} className="grid grid-cols-1 gap-1.5">
              <p>{step.title}</p>
              <StepCommands step={step} />
            </div>
          ))}
        </Section>
      )}
    </>
  );
}
