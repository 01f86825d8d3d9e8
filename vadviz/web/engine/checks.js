/** Checks of what a link or a file holds, as in checks.py. */

/** @param {unknown} value */
const spelled = (value) => `${JSON.stringify(value)}`.slice(0, 40);

/** @type {(name: string, value: unknown, wanted: string) => never} */
export function refuse(name, value, wanted) {
  throw new Error(`${name} must be ${wanted}; got ${spelled(value)}.`);
}

/** @type {(name: string, value: unknown, low: number, high: number) => number} */
export const checkNumber = (name, value, low, high) =>
  typeof value === "number" && value >= low && value <= high
    ? value
    : refuse(name, value, `a number from ${low} to ${high}`);

/** @type {(name: string, value: unknown, low: number, high: number) => number} */
export const checkCount = (name, value, low, high) =>
  Number.isInteger(value) ? checkNumber(name, value, low, high) : refuse(name, value, "a whole number");

/** @type {(name: string, value: any, choices: string[]) => any} */
export const checkChoice = (name, value, choices) =>
  choices.includes(value) ? value : refuse(name, value, `one of ${choices.join(", ")}`);

/** @type {(name: string, value: any, count: number, limit: number) => number[]} */
export const checkNumbers = (name, value, count, limit) =>
  Array.isArray(value) && value.length === count
    ? value.map((each) => checkNumber(`Each part of ${name}`, each, -limit, limit))
    : refuse(name, value, `${count} numbers`);

/** @type {(name: string, value: any, keys: string[]) => Record<string, unknown>} */
export function checkKeys(name, value, keys) {
  if (value?.constructor !== Object) refuse(name, value, "an object");
  for (const key of Object.keys(value)) checkChoice(`Each key of ${name}`, key, keys);
  return value;
}
