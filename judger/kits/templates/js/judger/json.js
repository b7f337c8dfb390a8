// Reads and writes messages. A whole number that is too large to be exact becomes a BigInt.

const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
const BIG = "\0big";

/** @param {string} text */
export function parse(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? JSON.stringify({ [BIG]: token }) : token,
  );
  return JSON.parse(marked, (_key, value) => (value?.[BIG] ? integer(value[BIG]) : value));
}

/**
 * Reads words as an array. Text in double quotes is one word.
 * @param {string} text
 */
export function parseWords(text) {
  const words = text.match(/"(?:[^"\\]|\\.)*"|[^ ]+/g) ?? [];
  return words.map((word) => (word.startsWith('"') ? JSON.parse(word) : word));
}

/**
 * @param {any} value
 * @returns {string}
 */
export function dump(value) {
  if (value?.toJson instanceof Function) return dump(value.toJson());
  if (Array.isArray(value)) return `[${value.map(dump)}]`;
  if (typeof value === "bigint") return String(value);
  if (!value || typeof value !== "object") return JSON.stringify(value ?? null);
  const fields = value instanceof Map ? [...value] : Object.entries(value);
  return `{${fields.map(([key, item]) => `${dump(String(key))}:${dump(item)}`)}}`;
}

/**
 * Writes every single value as it is, with spaces between.
 * @param {any} value
 * @returns {string}
 */
export function dumpWords(value) {
  if (value?.toJson instanceof Function) return dumpWords(value.toJson());
  return Array.isArray(value) ? value.map(dumpWords).filter(Boolean).join(" ") : String(value);
}

/**
 * Follows keys and indexes into a value. What is not there is null.
 * @param {any} value
 * @param {(string | number)[]} path
 * @returns {any}
 */
export function at(value, ...path) {
  for (const key of path) {
    const fits = value && typeof value === "object" && Array.isArray(value) === (typeof key === "number");
    value = fits && Object.hasOwn(value, key) ? value[key] : null;
  }
  return value;
}

/**
 * Returns the items from `start` on, in arrays of `width` unless that is 0.
 * @param {any[]} items
 * @param {number} start
 * @param {number} width
 */
export function rest(items, start, width) {
  const found = [];
  for (let index = start; index < items.length; index += width || 1) {
    found.push(width ? items.slice(index, index + width) : items[index]);
  }
  return found;
}

/**
 * @param {any} value
 * @returns {any}
 */
export function integer(value) {
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

/**
 * @template T
 * @param {any} value
 * @param {(item: any) => T} read
 */
export function optional(value, read) {
  return value === null ? null : read(value);
}

/**
 * @template T
 * @param {any[]} items
 * @param {(item: any) => T} read
 */
export function list(items, read) {
  return items.map((item) => read(item));
}

/**
 * @template K, T
 * @param {object} fields
 * @param {(key: any) => K} readKey
 * @param {(item: any) => T} read
 */
export function dict(fields, readKey, read) {
  return new Map(Object.entries(fields).map(([key, item]) => [readKey(key), read(item)]));
}
