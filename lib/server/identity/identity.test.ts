import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Sluice } from "@/lib/operations/sluice";
import type { Login } from "@/lib/runs/sign-outs";
import { subjectOf, type ClaimMapping } from "./claims";
import { teamIdentity } from "./identify";
import { rememberingReviews } from "./token-reviews";

const SECRET = "0123456789abcdef";
const CLAIMS = { iss: "https://id.example", sub: "42", email: "admin@example.com", groups: ["ops"] };

describe("claims", () => {
  test.each<[ClaimMapping, string]>([
    [{}, "https://id.example#42"],
    [{ oidcUsernameClaim: "", oidcUsernamePrefix: "" }, "https://id.example#42"],
    [{ oidcUsernamePrefix: "-" }, "42"],
    [{ oidcUsernameClaim: "email" }, "admin@example.com"],
    [{ oidcUsernameClaim: "email", oidcUsernamePrefix: "oidc:" }, "oidc:admin@example.com"],
  ])("%j names %s, with no group of the provider's", (mapping, name) =>
    expect(subjectOf(CLAIMS, mapping)).toEqual({ name, groups: ["system:authenticated"] }),
  );

  test("a group of Kubernetes' own is dropped, unless a prefix makes it another", () => {
    const claims = { ...CLAIMS, groups: ["system:masters", "ops"] };
    expect(subjectOf(claims, { oidcGroupsClaim: "groups" }).groups).toEqual(["ops", "system:authenticated"]);
    expect(subjectOf(claims, { oidcGroupsClaim: "groups", oidcGroupsPrefix: "oidc:" }).groups).toContain(
      "oidc:system:masters",
    );
  });

  test.each([
    [{ email: "system:kube-scheduler" }, "belong to Kubernetes"],
    [{ email: undefined }, 'no "email" claim'],
    [{ email: "" }, 'no "email" claim'],
    [{ email_verified: false }, "not verified"],
    [{ groups: { ops: true } }, "not a list of names"],
  ])("%j is refused", (claims, cause) => {
    const mapping = { oidcUsernameClaim: "email", oidcGroupsClaim: "groups" };
    expect(() => subjectOf({ ...CLAIMS, ...claims }, mapping)).toThrow(cause);
  });
});

describe("the proxy", () => {
  const signOuts = { has: ({ nonce }: Login) => nonce === "signed out" };
  const sluice = { connection: () => undefined, runs: { journal: { signOuts } } } as unknown as Sluice;
  const identify = teamIdentity(sluice, { proxySecret: `${SECRET}\n`, oidcUsernameClaim: "email" });
  const tokenWith = (claims: object) =>
    `e30.${Buffer.from(JSON.stringify({ ...CLAIMS, exp: Date.now() / 1000 + 3600, ...claims })).toString("base64url")}.signature`;
  const idToken = tokenWith({});

  test.each([{ exp: 1 }, { exp: undefined }, { nonce: "signed out" }])("signs nobody in with %j", async (claims) => {
    expect(await identify({ "x-sluice-proxy-secret": SECRET, "x-sluice-id-token": tokenWith(claims) })).toBeUndefined();
  });

  test("is believed with its secret", async () => {
    const caller = await identify({ "x-sluice-proxy-secret": SECRET, "x-sluice-id-token": idToken });
    expect(caller).toMatchObject({ kind: "person", subject: { name: "admin@example.com" } });
  });

  test.each([undefined, "", SECRET.slice(1), `${SECRET}, ${SECRET}`])("is not believed with %j", async (proof) => {
    expect(await identify({ "x-sluice-proxy-secret": proof, "x-sluice-id-token": idToken })).toBeUndefined();
  });

  test("counts for nothing where no secret is set", async () => {
    const headers = { "x-sluice-proxy-secret": "", "x-sluice-id-token": idToken };
    expect(await teamIdentity(sluice, { proxySecret: "" })(headers)).toBeUndefined();
  });

  test.each([undefined, "opaque", "e30.bnVsbA.x"])("is told what to send in place of %j", (token) =>
    expect(identify({ "x-sluice-proxy-secret": SECRET, "x-sluice-id-token": token })).rejects.toThrow("id_token"),
  );

  test("a short secret, or tokens with no cluster to review them, stop the start", () => {
    expect(() => teamIdentity(sluice, { proxySecret: " \n" })).toThrow("fewer than 16");
    expect(() => teamIdentity(sluice, { kubernetesTokens: true })).toThrow("one live cluster");
  });
});

describe("token reviews", () => {
  const answering = () => vi.fn(async (name: string) => (name === "wrong" ? undefined : { name, groups: [] }));

  test("an answer holds for ten seconds, whether yes or no", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const ask = answering();
    const review = rememberingReviews(ask);
    const subjects = await Promise.all(["a", "wrong", "a", "wrong"].map(review));
    expect(subjects.map((subject) => subject?.name)).toEqual(["a", undefined, "a", undefined]);
    expect(ask).toHaveBeenCalledTimes(2);
    vi.advanceTimersByTime(10_000);
    await review("a");
    expect(ask).toHaveBeenCalledTimes(3);
  });

  test("a failure to ask is not remembered", async () => {
    const review = rememberingReviews(answering().mockRejectedValueOnce(new Error("out of reach")));
    await expect(review("a")).rejects.toThrow("out of reach");
    expect(await review("a")).toMatchObject({ name: "a" });
  });

  test("the oldest answer makes room", async () => {
    const ask = answering();
    const review = rememberingReviews(ask);
    for (let token = 0; token <= 1000; token++) await review(`${token}`);
    await review("1000");
    expect(ask).toHaveBeenCalledTimes(1001);
    await review("0");
    expect(ask).toHaveBeenCalledTimes(1002);
  });

  test("a seventeenth review at once is refused, and a known token is not", async () => {
    const ask = answering();
    const review = rememberingReviews(ask);
    await review("known");
    ask.mockReturnValue(new Promise(() => {}));
    for (let token = 0; token < 16; token++) void review(`${token}`);
    await expect(review("one more")).rejects.toMatchObject({ code: "busy" });
    expect(await review("known")).toMatchObject({ name: "known" });
  });
});
