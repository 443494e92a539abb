import { Moon, Sun } from "lucide-react";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Menu, MenuChoices } from "@/components/ui/menu";

export const THEMES = [
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
  { value: "system", label: "System" },
];

export function ThemeMenu(): ReactNode {
  const { theme = "system", setTheme } = useTheme();
  const trigger = (
    <Button variant="ghost" size="icon" aria-label="Theme">
      <Sun className="size-4 dark:hidden" />
      <Moon className="size-4 not-dark:hidden" />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="end">
      <MenuChoices value={theme} choices={THEMES} onChange={setTheme} />
    </Menu>
  );
}
