import { type MouseEvent, useRef, type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { Dialog as Primitive } from "radix-ui";
import { OctagonX } from "lucide-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { isUnanswered } from "@/components/api/http";
import { Button, type ButtonProps } from "./button";
import { useCloseDialog } from "./dialog-host";
import { Notice } from "./notice";

export function Modal(content: ComponentProps<typeof Primitive.Content>): ReactNode {
  return (
    <Primitive.Portal>
      <Primitive.Overlay className="fixed inset-0 z-50 bg-black/35 dark:bg-black/65" />
      <Primitive.Content
        className="floating fixed inset-x-3 top-[8dvh] mx-auto flex max-h-[84dvh] max-w-xl flex-col overflow-hidden rounded-xl outline-none"
        {...content}
      />
    </Primitive.Portal>
  );
}

export interface DialogFormProps {
  title: string;
  description: ReactNode;
  submit: ButtonProps;
  /** The dialog closes when it resolves, and shows why when it rejects. */
  action: (form: FormData, stop: AbortSignal) => Promise<unknown>;
  /** Whether the action heeds its signal. */
  stoppable?: boolean;
  /** Leads the error's message. */
  failure?: string;
  children?: ReactNode;
}

/** It stays until its work is over, so closing it never leaves something going on unseen. A stray click beside it drops nothing. */
export function DialogForm(props: DialogFormProps): ReactNode {
  const { title, description, submit, action, stoppable, failure = "Not done.", children } = props;
  const client = useQueryClient();
  const close = useCloseDialog();
  const [isStopping, setStopping] = useState(false);
  const { mutate, isPending, error, variables } = useMutation({
    mutationFn: ({ form, stop }: { form: FormData; stop: AbortController }) => action(form, stop.signal),
    onSettled: () => void client.invalidateQueries({ queryKey: ["polled"] }),
  });
  const stop = variables?.stop;
  // The browser's Back button leaves too.
  useEffect(() => () => stop?.abort(), [stop]);
  const leave = (): void => {
    if (!isPending) return close();
    stop?.abort();
    setStopping(true);
  };
  // The second half of the double click that opened it lands on whatever has appeared under the pointer.
  const hasOwnClick = useRef(false);
  const dropOpeningClick = (event: MouseEvent): void => {
    hasOwnClick.current ||= event.detail <= 1;
    if (hasOwnClick.current) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const isStop = isPending && stoppable;
  return (
    <Primitive.Root open onOpenChange={leave}>
      <Modal onInteractOutside={(event) => event.preventDefault()} onClickCapture={dropOpeningClick}>
        <form
          className="flex min-h-0 flex-col"
          onSubmit={(event) => {
            event.preventDefault();
            setStopping(false);
            mutate({ form: new FormData(event.currentTarget), stop: new AbortController() }, { onSuccess: close });
          }}
        >
          <div className="grid grid-cols-1 gap-4 overflow-y-auto p-5">
            <div className="grid grid-cols-1 gap-1">
              <Primitive.Title className="text-lg font-semibold tracking-tight">{title}</Primitive.Title>
              <Primitive.Description className="text-muted">{description}</Primitive.Description>
            </div>
            {children}
          </div>
          <div className="bg-page grid grid-cols-1 gap-3 border-t px-5 py-3">
            {error && (
              <Notice
                look={{ label: isUnanswered(error) ? "It may have been done." : failure, tone: "bad", icon: OctagonX }}
              >
                {error.message}
              </Notice>
            )}
            <div className="flex justify-end gap-2">
              <Button
                onClick={leave}
                busy={isStop && isStopping}
                denied={isPending && !stoppable ? "It has been sent, and cannot be taken back." : null}
              >
                {isStop ? (isStopping ? "Stopping" : "Stop") : "Go back"}
              </Button>
              <Button type="submit" variant="primary" {...submit} busy={isPending} />
            </div>
          </div>
        </form>
      </Modal>
    </Primitive.Root>
  );
}
