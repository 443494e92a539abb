import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { inContext } from "@/lib/api/in-context";
import { CopyButton } from "./copy-button";

/** Beyond this, only the copy is whole: a roll's command can name thousands of nodes. */
const SHOWN_CHARACTERS = 600;

/** Sets each flag in an element of its own, which can keep it from breaking at its hyphens. */
const withFlags = (text: string): ReactNode[] =>
  text.split(/(?<= )(--[a-z-]{2,32})/).map((part, index) =>
    index % 2 ? (
      <span key={index} className="whitespace-nowrap">
        {part}
      </span>
    ) : (
      part
    ),
  );

interface Props {
  command: string;
  what?: string;
  denied?: string | false;
  deferred?: boolean;
}

export function CommandLine({ denied, deferred, what = "command", ...props }: Props): ReactNode {
  const command = inContext(props.command, useApi().context);
  const shown = command.length > SHOWN_CHARACTERS ? `${command.slice(0, SHOWN_CHARACTERS)}…` : command;
  return (
    <div className="bg-raised relative flex items-start gap-2 rounded-md pl-3">
      <code className="min-w-0 flex-1 py-1.5 font-mono text-xs leading-5 whitespace-pre-wrap">{withFlags(shown)}</code>
      <CopyButton
        text={() => command}
        denied={denied || null}
        deferred={deferred}
        variant="ghost"
        size="icon"
        aria-label={`Copy ${what}`}
      />
    </div>
  );
}
