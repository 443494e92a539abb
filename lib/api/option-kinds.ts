import { z } from "zod";
import { durationText, secondsIn } from "./duration";

const A_YEAR = 365 * 24 * 3600;
const NUMBER = /^[-+]?\d+(\.\d+)?$/;

export type OptionValue = boolean | number | string;

/** What an option takes: in JSON, and as the text of a flag, a link or a field. */
export interface Kind<Schema extends z.ZodType = z.ZodType<OptionValue | undefined>> {
  /** It has one error for every bad value, which reads on from the option's name. */
  schema: Schema;
  /** What the help calls the value. A switch has none. */
  argument?: string;
  choices?: readonly string[];
  /** What a switch stands for, where that is not `true`. */
  whenOn?: string;
  /** What the text means, for the schema to judge. */
  read: (text: string) => unknown;
  write?: (value: number) => string;
  /** Valid values that differ in their effect, for tests to draw from. */
  samples: readonly OptionValue[];
}

/** As kubectl reads it. */
export const booleanIn = (text: string): boolean | undefined =>
  /^(true|True|TRUE|t|T|1)$/.test(text) ? true : /^(false|False|FALSE|f|F|0)$/.test(text) ? false : undefined;

export const isNumber = (text: string): boolean => NUMBER.test(text);

export const toggle: Kind<z.ZodDefault<z.ZodBoolean>> = {
  schema: z.boolean("must be true or false").default(false),
  read: (text) => booleanIn(text) ?? text,
  samples: [true, false],
};

/** The first is the default. */
export const choice = <const Choice extends string>(
  ...choices: [Choice, Choice]
): Kind<z.ZodDefault<z.ZodEnum<{ [Each in Choice]: Each }>>> => ({
  schema: z.enum(choices, `must be ${choices.join(" or ")}`).default(choices[0] as never) as never,
  argument: "choice",
  choices,
  read: (text) => text,
  samples: choices,
});

/** A choice that is a switch on the command line and on the page. */
export const either = <const Choice extends string>(off: Choice, on: Choice): ReturnType<typeof choice<Choice>> => ({
  ...choice(off, on),
  argument: undefined,
  whenOn: on,
});

export const amount = (most: number): Kind<z.ZodDefault<z.ZodNumber>> => ({
  schema: z.int(`must be a whole number from 1 to ${most}`).min(1).max(most).default(1),
  argument: "count",
  read: (text) => (isNumber(text) ? Number(text) : text),
  samples: [1, 2, 3],
});

const seconds = z.number("must be a duration of up to a year, such as 90s or 1h30m").min(0).max(A_YEAR);

const DURATION = { argument: "duration", read: secondsIn, write: durationText, samples: [0, 1, 30, 600] };

export const duration = (byDefault: number): Kind<z.ZodDefault<z.ZodNumber>> => ({
  ...DURATION,
  schema: seconds.default(byDefault),
});

export const optionalDuration: Kind<z.ZodOptional<z.ZodNumber>> = { ...DURATION, schema: seconds.optional() };

/** Zero means the same as leaving it out. */
export const limit: typeof optionalDuration = {
  ...optionalDuration,
  read: (text) => (secondsIn(text) === 0 ? undefined : secondsIn(text)),
};

/** kubectl takes these without a unit, and a value below `least` as leaving the flag out. */
function plainSeconds(schema: z.ZodNumber, least: number): typeof optionalDuration {
  return {
    ...DURATION,
    schema: schema.optional(),
    argument: "seconds",
    read(text) {
      const value = isNumber(text) ? Number(text) : secondsIn(text);
      return value < least ? undefined : value;
    },
    write: String,
  };
}

export const plainLimit = plainSeconds(seconds, Number.MIN_VALUE);

export const gracePeriod = plainSeconds(z.int("must be whole seconds, up to a year, such as 30 or 5m").max(A_YEAR), 0);

/** A blank one, as from a shell variable that is not set, is refused, unless `blank` says what it means. */
export const selector = (blank?: "any"): Kind<z.ZodOptional<z.ZodString>> => ({
  schema: z.string("must be a label selector of 1 to 2,000 characters").max(2000).optional(),
  argument: "selector",
  read: (text) => (text.trim() ? text : blank ? undefined : null),
  samples: ["app", "!app", "app=web", "app!=web"],
});

export const version: Kind<z.ZodOptional<z.ZodString>> = {
  schema: z.string("must be a version of 1 to 200 characters").trim().min(1).max(200).optional(),
  argument: "version",
  read: (text) => text,
  samples: ["6.8.0", "v1.33.1"],
};

export const cronJob: Kind<z.ZodOptional<z.ZodString>> = {
  schema: z
    .string("must name a CronJob with its namespace, such as ops/reboot")
    .regex(/^[a-z0-9][a-z0-9-]{0,62}\/[a-z0-9][a-z0-9.-]{0,252}$/)
    .optional(),
  argument: "namespace/cronjob",
  read: (text) => text,
  samples: ["ops/reboot"],
};
