import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Tail } from "@/components/ui/name";
import { useSession } from "./use-session";

/** Only behind a login. Sluice forgets the person first, and then the login proxy does. */
export function SignOut(): ReactNode {
  const api = useApi();
  const session = useSession();
  const signOut = useMutation({
    mutationFn: () => api.post("/api/session/sign-out"),
    onSettled: () => location.assign("/oauth2/sign_out?rd=/signed-out"),
  });
  if (!session?.canSignOut) return null;
  return (
    <>
      <Tail className="text-muted max-w-48 max-lg:hidden">{session.user}</Tail>
      <Button
        variant="ghost"
        size="icon"
        icon={LogOut}
        aria-label="Sign out"
        title="Sign out"
        busy={signOut.isPending}
        onClick={() => signOut.mutate()}
      />
    </>
  );
}
