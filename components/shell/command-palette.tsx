import { Command } from "cmdk";
import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { Modal } from "@/components/ui/dialog";
import { useCommands } from "./use-commands";

export function CommandPalette(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const toggle = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    };
    document.addEventListener("keydown", toggle);
    return () => document.removeEventListener("keydown", toggle);
  }, []);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button variant="ghost" aria-keyshortcuts="Control+K Meta+K" className="px-2! font-normal md:border">
          <Search />
          <span className="max-lg:sr-only lg:pr-6">Commands</span>
          <kbd aria-hidden className="bg-raised rounded px-1 font-sans text-xs max-md:hidden">
            ⌘K
          </kbd>
        </Button>
      </Dialog.Trigger>
      <Modal>
        <Dialog.Title className="sr-only">Commands</Dialog.Title>
        <Dialog.Description className="sr-only">Find a node, a page or a cluster.</Dialog.Description>
        <Commands onDone={() => setOpen(false)} />
      </Modal>
    </Dialog.Root>
  );
}

function Commands({ onDone }: { onDone: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const groups = useCommands(search);
  return (
    <Command label="Search commands" shouldFilter={false} vimBindings={false} loop className="flex min-h-0 flex-col">
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder="Type a node, a page or a cluster…"
        className="placeholder:text-muted h-12 shrink-0 border-b px-4 text-base outline-none"
      />
      {groups.length === 0 && <p className="text-muted p-8 text-center">Nothing matches.</p>}
      <Command.List className="max-h-96 scroll-py-2 overflow-y-auto">
        {groups.map(([group, commands]) => (
          <Command.Group
            key={group}
            value={group}
            heading={<span className="text-muted block px-2 py-1 text-xs font-medium">{group}</span>}
            className="p-2 not-first:pt-0"
          >
            {commands.map(({ id, label, icon: Icon, run }) => (
              <Command.Item
                key={id ?? label}
                value={id ?? label}
                onSelect={() => {
                  onDone();
                  run();
                }}
                className="aria-selected:bg-raised aria-selected:ring-edge flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2 py-1 aria-selected:ring-1"
              >
                <Icon className="text-muted" />
                <span className="min-w-0">{label}</span>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}
