import { useTheme } from "next-themes";
import { useRouter } from "next/navigation";
import { Activity, Boxes, Eye, History, LayoutGrid, ListChecks, type LucideIcon, Server, SunMoon } from "lucide-react";
import { nodePath, previewPath, runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { useActiveRuns } from "@/components/drain/queries";
import { runTitle } from "@/components/drain/run-phrases";
import { matchesWords } from "@/components/nodes/filter";
import { useNodes } from "@/components/nodes/queries";
import { compareNames } from "@/components/ui/format";
import type { NodeRow } from "@/lib/api/nodes";
import { useSwitchContext } from "./context-switcher";
import { THEMES } from "./theme-menu";
import { useSession } from "./use-session";

const MOST_IN_A_GROUP = 5;

interface Command {
  id?: string;
  label: string;
  icon: LucideIcon;
  run: () => void;
}

/** The node whose name was typed, then those that begin with it: Enter takes the first. */
function closestFirst(nodes: NodeRow[], search: string): NodeRow[] {
  const words: string[] = search.toLowerCase().match(/\S+/g) ?? [];
  const closeness = ({ name }: NodeRow): number =>
    Number(words.includes(name)) + Number(words.some((word) => name.startsWith(word)));
  return nodes.toSorted((a, b) => closeness(b) - closeness(a) || compareNames(a.name, b.name));
}

/** The commands that match, by group. */
export function useCommands(search: string): [string, Command[]][] {
  const router = useRouter();
  const { url } = useApi();
  const { setTheme } = useTheme();
  const switchTo = useSwitchContext();
  const nodes = closestFirst(useNodes().value?.nodes ?? [], search);
  const session = useSession();
  const go = (label: string, icon: LucideIcon, path: string): Command => ({
    id: path,
    label,
    icon,
    run: () => router.push(url(path)),
  });
  const groups: Record<string, Command[]> = {
    Running: useActiveRuns().map((run) => go(`Watch: ${runTitle(run)}`, Activity, runPath(run.id))),
    Pages: [
      go("Nodes", Server, "/"),
      go("Node map", LayoutGrid, "/?view=map"),
      go("Readiness", ListChecks, "/readiness"),
      go("History", History, "/history"),
    ],
    Preview: nodes.map(({ name }) => go(`Preview draining ${name}`, Eye, previewPath([name]))),
    Nodes: nodes.map(({ name }) => go(`Open ${name}`, Server, nodePath(name))),
    Clusters: (session?.contexts ?? [])
      .filter((context) => context !== session?.context)
      .map((context) => ({ label: `Switch to ${context}`, icon: Boxes, run: () => switchTo(context) })),
    Theme: THEMES.map(({ value, label }) => ({ label: `${label} theme`, icon: SunMoon, run: () => setTheme(value) })),
  };
  return Object.entries(groups).flatMap(([group, commands]) => {
    const found = commands.filter(({ label }) => matchesWords(label, search)).slice(0, MOST_IN_A_GROUP);
    return found.length > 0 ? [[group, found]] : [];
  });
}
