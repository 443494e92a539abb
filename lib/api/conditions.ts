export const GOOD_WHEN_TRUE = /(?<!Un|Not)(Ready|Healthy|Available|Voter|Reachable)$/;
export const BAD_WHEN_TRUE =
  /Pressure|Unavailable|Unhealthy|Unreachable|NotReady|Deadlock|Readonly|Corrupt|Frequent|Problem|Fail|Error|Fault|Terminat|Preempt|Shutdown/i;

/**
 * Kubernetes gives a node's condition no polarity: `EtcdIsVoter=True` is healthy and `KernelDeadlock=True` is not.
 * So it is read from the name, and a name that says neither raises no alarm.
 */
export function isTrouble({ type, status }: { type: string; status: string }): boolean {
  if (GOOD_WHEN_TRUE.test(type)) return status !== "True";
  return status === "True" && BAD_WHEN_TRUE.test(type);
}
