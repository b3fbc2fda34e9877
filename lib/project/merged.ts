// What `provision inventory` shows: the merged files, with each value's origin and without secrets.
import { entriesInOrder, objectInOrder } from '../document/key-order.ts';
import { branchOf, isRecord, type Path, type Shape, shapeOfKey } from '../document/shape.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { sourceOf } from '../inventory/load.ts';
import { inventorySchema } from '../inventory/schema.ts';
import { valueAtHand } from '../inventory/secrets.ts';
import { MASK, maskUrlLogins, valueMask } from '../resources/masking.ts';
import { tasksOf } from './open.ts';

export interface MergedInventory {
  data: Record<string, unknown>;
  /** `file:line:column` */
  originOf: (path: Path) => string;
}

// Variables and headers are not declared as secrets, and this output is the kind that gets pasted into a ticket.
const SECRET_NAME = /(pass(word|wd|phrase)?|secret|token|api[_-]?key|authorization)$/i;
const SECRET_TEXTS = [
  /-----BEGIN [^-\n]*PRIVATE KEY-----[^]*?(?:-----END [^-\n]*-----|$)/g,
  // In lines of HAProxy and Keepalived.
  /(?<=\b(?:stats auth|auth_pass|insecure-password|user \S{1,100} password)[ \t]{1,100})\S.*/g,
];

export function mergedInventory(inventory: Inventory): MergedInventory {
  const source = sourceOf(inventory);
  // An alias may have copied a secret to a variable.
  const maskValues = valueMask(source.secrets.flatMap((secret) => valueAtHand(secret) || []));
  const hideText = (text: string, key: unknown, isFree: boolean): string => {
    // A proxy's URL needs no scheme.
    const plain = /^https?$/.test(String(key)) ? text.replace(/^(\w+:\/\/)?.*@/s, `$1${MASK}@`) : maskUrlLogins(text);
    const rest = SECRET_TEXTS.reduce((shown, pattern) => shown.replaceAll(pattern, MASK), plain);
    // Hiding the user "ubuntu" would give the password away.
    return isFree || /\s/.test(rest) ? maskValues(rest) : rest;
  };
  const hide = (value: unknown, shape: Shape, key?: string, isFreeKey = false): unknown => {
    if (shape.secret) return hideSecret(value);
    if (Array.isArray(value))
      return value.map((item) =>
        hide(item, shape.free ? shape : (branchOf(shape, 'array')?.items ?? {}), key, isFreeKey),
      );
    if (isRecord(value)) {
      const branch = shape.free ? shape : (branchOf(shape, 'object') ?? {});
      return objectInOrder(
        entriesInOrder(value).map(([name, child]) => [
          name,
          hide(child, shapeOfKey(branch, name) ?? {}, name, !branch.properties),
        ]),
      );
    }
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    if (isFreeKey && SECRET_NAME.test(key ?? '') && !/^\{\{ *\w+ *\}\}$/.test(`${value}`)) return MASK;
    return typeof value === 'string' ? hideText(value, key, isFreeKey) : value;
  };
  return {
    data: hide(source.data, inventorySchema(tasksOf(inventory).all) as Shape) as MergedInventory['data'],
    originOf: (path) => source.placeOf(path).replace(/^(.*?:\d+:\d+): .*/s, '$1'),
  };
}

/** Where a secret comes from is shown. A command's arguments may hold it. */
function hideSecret(source: unknown): unknown {
  if (!isRecord(source)) return MASK;
  if (Array.isArray(source.command)) return { command: source.command.map((word, index) => (index > 0 ? MASK : word)) };
  return typeof source.vault === 'string' ? { vault: MASK } : source;
}
