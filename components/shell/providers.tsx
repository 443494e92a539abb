"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import { type ReactNode, useState } from "react";
import { newTab, TabContext } from "@/components/api/use-api";
import { DialogHost } from "@/components/ui/dialog-host";

// The server is usually on this machine, so a browser that believes itself offline must still ask.
const newClient = (): QueryClient =>
  new QueryClient({
    defaultOptions: { queries: { networkMode: "always", retry: false }, mutations: { networkMode: "always" } },
  });

interface Props {
  nonce?: string;
  /** The server's default context as the page loads. Null in a rehearsal, which has no other. */
  context: string | null;
  children: ReactNode;
}

export function Providers({ nonce, context, children }: Props): ReactNode {
  const [client] = useState(newClient);
  const [tab] = useState(() => newTab(context));
  return (
    <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
      <QueryClientProvider client={client}>
        <NuqsAdapter>
          <TabContext value={tab}>
            <Tooltip.Provider delayDuration={150}>
              <DialogHost>{children}</DialogHost>
            </Tooltip.Provider>
          </TabContext>
        </NuqsAdapter>
      </QueryClientProvider>
    </ThemeProvider>
  );
}
