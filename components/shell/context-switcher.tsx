import { ChevronsUpDown } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { withParams } from "@/components/api/http";
import { Menu, MenuChoices } from "@/components/ui/menu";
import { useClusterName, useContexts, useSession } from "./use-session";

/** Opens another cluster at its nodes: nothing chosen in one cluster means anything in the next. */
export function useSwitchContext(): (context: string) => void {
  const router = useRouter();
  return (context) => router.push(withParams("/", { context }));
}

export function ContextSwitcher(): ReactNode {
  const session = useSession();
  const contexts = useContexts();
  const name = useClusterName();
  const switchTo = useSwitchContext();
  const trigger = (
    <button
      aria-label={`Cluster: ${name}`}
      className="hover:bg-raised -ml-1 flex min-h-8 max-w-md min-w-0 items-center gap-1.5 rounded-md px-1.5 py-1 text-left text-base leading-4.5 font-medium"
    >
      <span className="min-w-0">{name}</span>
      <ChevronsUpDown className="text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices
        value={name}
        choices={[...new Set([name, ...contexts])].map((value) => ({ value, label: value }))}
        onChange={switchTo}
      />
      {session && (
        <p className="text-muted -mx-1 mt-1 border-t px-3 pt-2 pb-1 text-xs">
          {session.user} on {session.server ?? "a simulated cluster"}
        </p>
      )}
    </Menu>
  );
}
