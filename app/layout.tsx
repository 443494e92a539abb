import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import { Shell } from "@/components/shell/shell";
import "./globals.css";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const request = await headers();
  const isRehearsal = request.get("x-rehearsal") === "true";
  const context = isRehearsal ? null : decodeURIComponent(request.get("x-context") ?? "") || null;
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <Providers nonce={request.get("x-nonce") ?? undefined} context={context}>
          <Shell isRehearsal={isRehearsal}>{children}</Shell>
        </Providers>
      </body>
    </html>
  );
}
