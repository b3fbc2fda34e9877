// The fields of a certificate that Node does not show.
import type { X509Certificate } from 'node:crypto';

export interface Element {
  tag: number;
  body: Buffer;
}

export interface Extension {
  /** The hex of its object identifier's DER content. */
  id: string;
  isCritical: boolean;
  value: Element | undefined;
}

type Fields = Record<'version' | 'serial' | 'issuer' | 'subject' | 'key', Element | undefined>;

const TAG = { boolean: 0x01, version: 0xa0, extensions: 0xa3 };

/** `version` is missing in version 1. */
export function fieldsOf({ raw }: X509Certificate): Fields & { extensions: Extension[] } {
  const fields = partsOf(partsOf(elementsIn(raw)[0])[0]);
  const version = fields.find(({ tag }) => tag === TAG.version);
  const [serial, , issuer, , subject, key] = fields.filter((field) => field !== version);
  const extensions = partsOf(partsOf(fields.find(({ tag }) => tag === TAG.extensions))[0])
    .map(partsOf)
    .map((parts) => ({ id: hexOf(parts[0]), isCritical: isTrue(parts[1]), value: partsOf(parts.at(-1))[0] }));
  return { version, serial, issuer, subject, key, extensions };
}

export function isTrue(element: Element | undefined): boolean {
  return element?.tag === TAG.boolean && element.body[0] !== 0;
}

export function hexOf(element: Element | undefined): string {
  return element?.body.toString('hex') ?? '';
}

export function partsOf(element: Element | undefined): Element[] {
  return element ? elementsIn(element.body) : [];
}

// An extension's value may hold anything, so what is not DER ends the list.
function elementsIn(der: Buffer): Element[] {
  const elements: Element[] = [];
  for (let offset = 0; offset + 2 <= der.length; ) {
    const [tag = 0, first = 0] = der.subarray(offset);
    const lengthBytes = Math.max(0, first - 0x80);
    const start = offset + 2 + lengthBytes;
    if (lengthBytes > 3 || start > der.length) break;
    offset = start + (lengthBytes > 0 ? der.readUIntBE(start - lengthBytes, lengthBytes) : first);
    elements.push({ tag, body: der.subarray(start, offset) });
  }
  return elements;
}
