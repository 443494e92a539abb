import { Boxes } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { useSwitchContext } from "./context-switcher";
import { Page } from "./page";
import { useContexts } from "./use-session";

export function UnknownContext({ error }: { error: Error }): ReactNode {
  const switchTo = useSwitchContext();
  const choices = (
    <div className="flex flex-wrap justify-center gap-2">
      {useContexts().map((context) => (
        <Button
          key={context}
          className="h-auto! min-h-8 max-w-full py-1 whitespace-normal!"
          onClick={() => switchTo(context)}
        >
          Open {context}
        </Button>
      ))}
    </div>
  );
  return (
    <Page title="Choose a cluster">
      <div role="alert">
        <EmptyState icon={Boxes} title="This context cannot be opened" action={choices}>
          {error.message}
        </EmptyState>
      </div>
    </Page>
  );
}
