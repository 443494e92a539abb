import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import { type ReactNode, useState } from "react";

interface Props {
  title: string;
  note?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, note, action, children }: Props): ReactNode {
  return (
    <section aria-label={title} className="grid min-w-0 grid-cols-1 content-start gap-2.5">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="flex min-w-0 flex-wrap items-baseline gap-x-2.5">
          <h2 className="text-base font-semibold">{title}</h2>
          {note && <p className="text-muted">{note}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

interface FoldProps {
  label: ReactNode;
  /** It also opens when this comes true later. Only a person closes it. */
  defaultOpen?: boolean;
  children: ReactNode;
}

export function Fold({ label, defaultOpen = false, children }: FoldProps): ReactNode {
  const [{ open, asked }, setState] = useState({ open: defaultOpen, asked: defaultOpen });
  if (asked !== defaultOpen) setState({ open: open || defaultOpen, asked: defaultOpen });
  return (
    <Collapsible.Root open={open} onOpenChange={(open) => setState({ open, asked })} className="grid grid-cols-1">
      <Collapsible.Trigger className="group text-muted hover:text-ink flex min-h-6 items-center gap-1 justify-self-start rounded text-left font-medium">
        <ChevronRight className="transition-transform group-aria-expanded:rotate-90" />
        {label}
      </Collapsible.Trigger>
      <Collapsible.Content className="mt-2">{children}</Collapsible.Content>
    </Collapsible.Root>
  );
}
