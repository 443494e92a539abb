import type { ReactNode } from "react";
import { FlaskConical } from "lucide-react";
import { Badge } from "@/components/ui/status";

export const REHEARSAL_MEANS = "A simulated cluster: nothing real is changed.";

export function RehearsalBadge(): ReactNode {
  return <Badge look={{ label: "Rehearsal", tone: "accent", icon: FlaskConical }} />;
}
