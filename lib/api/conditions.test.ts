import { expect, test } from "vitest";
import { isTrouble } from "./conditions";

test.each([
  ["Ready", "Unknown", true],
  ["DiskPressure", "True", true],
  ["NetworkUnavailable", "True", true],
  ["NetworkUnavailable", "False", false],
  ["KernelDeadlock", "True", true],
  ["ContainerRuntimeUnhealthy", "False", false],
  ["StorageReady", "False", true],
  ["EtcdIsVoter", "True", false],
  ["SysctlChanged", "True", false],
])("%s=%s is trouble: %s", (type, status, expected) => expect(isTrouble({ type, status })).toBe(expected));
