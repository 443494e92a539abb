import js from "@eslint/js";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import { importX } from "eslint-plugin-import-x";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** Top to bottom: a room imports only the rooms on the floors below its own. */
const floors = [
  ["cli"],
  ["server"],
  ["operations"],
  ["runs"],
  ["sample"],
  ["kube"],
  ["preview"],
  ["simulation"],
  ["drain"],
  ["scheduler"],
  ["cluster"],
  ["api"],
];
const pureRooms = ["preview", "simulation", "drain", "scheduler", "cluster", "api"];
const tests = ["**/*.test.ts", "e2e/**", "test/**"];

const forbid = (patterns) => ({ "no-restricted-imports": ["error", { patterns }] });
const clientLibrary = { regex: "^@kubernetes/", message: "Only lib/kube uses the Kubernetes client library." };

const roomRules = floors.flatMap((rooms, floor) =>
  rooms.map((room) => {
    const above = [
      "app",
      "components",
      "sandbox",
      "bench",
      "e2e",
      "test",
      ...floors
        .slice(0, floor)
        .flat()
        .map((name) => `lib/${name}`),
    ];
    return {
      files: [`lib/${room}/**`],
      ignores: tests,
      rules: forbid([
        { regex: `^@/(${above.join("|")})/`, message: "Imports point down: see docs/architecture.md." },
        { regex: `^(\\.\\./)+(${floors.flat().join("|")})/`, message: "Import another room as @/lib/ROOM/…" },
        ...(room === "kube" ? [] : [clientLibrary]),
        ...(pureRooms.includes(room) ? [{ regex: "^node:", message: "This room does no I/O." }] : []),
      ]),
    };
  }),
);

export default defineConfig(
  globalIgnores([".next", "dist", "next-env.d.ts", "test-results", "playwright-report"]),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, varsIgnorePattern: "^_$" }],
    },
  },
  {
    files: ["{app,components,lib,sandbox,bench}/**/*.{ts,tsx}"],
    ignores: tests,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/no-unsafe-assignment": "error",
      "@typescript-eslint/no-unsafe-member-access": "error",
      "@typescript-eslint/no-unsafe-return": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ["{app,components,lib}/**/*.{ts,tsx}"],
    ignores: tests,
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [createTypeScriptImportResolver()],
    },
    rules: { "import-x/no-cycle": ["error", { ignoreExternal: true }] },
  },
  { files: ["{app,components}/**/*.{ts,tsx}"], extends: [reactHooks.configs.flat.recommended] },
  { files: ["app/**"], rules: forbid([clientLibrary]) },
  {
    files: ["components/**"],
    ignores: tests,
    rules: forbid([clientLibrary, { regex: "^@/(app|lib/(?!api/))", message: "The browser knows lib/api only." }]),
  },
  roomRules,
);
