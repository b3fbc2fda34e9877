import { Document, isCollection, isMap, isScalar, isSeq, type Node, type Scalar, visit } from 'yaml';
import { entriesInOrder } from '../document/key-order.ts';
import { isRecord } from '../document/shape.ts';
import { errorInText, FILL_IN } from '../document/text-errors.ts';

/** The sections of an inventory. Undefined values are left out, and any value may be `commented`. */
export type Draft = Record<string, unknown>;

/** The mapping without its undefined values, or undefined when nothing is left. */
export function defined<T extends object>(mapping: T): T | undefined {
  const entries = Object.entries(mapping).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as T) : undefined;
}

export function unlessEmpty<T>(items: (T | undefined)[]): T[] | undefined {
  const present = items.filter((item) => item !== undefined);
  return present.length > 0 ? present : undefined;
}

class Commented {
  readonly value: unknown;
  readonly comment: string;

  constructor(value: unknown, comment: string) {
    this.value = value;
    this.comment = comment;
  }
}

/** The comment goes above the line of the value's key, or of the list entry that holds it. */
export function commented(value: unknown, comment: string): unknown {
  return value === undefined ? undefined : new Commented(value, comment);
}

const SECTION_COMMENTS: Record<string, string> = {
  cluster: 'NO_PROXY is derived from these. Nodes remember the name, and refuse an inventory with another.',
  ssh: "Defaults for all nodes. A node's own ssh overrides them, and ~/.ssh/config fills the rest.",
  nodes: '"address" is the one that peers and balancers use.',
  proxy: "The cluster's own addresses are added to noProxy. If the proxy decrypts TLS, add caCertificates.",
  vrrpIps: '`provision maintenance on` stops only those with "purpose: business".',
  groups: 'For selectors and playbooks. A group that is named under "hosts" is a child.',
  vars: 'For playbooks. A decimal is written as a template, which keeps it a number.',
  secretVars: 'Variables that are hidden in all output. "vault" needs --vault-password-file.',
  loadBalancer: 'Merged over the default frontends: api on 6443, http on 80 and https on 443.',
};
const MAX_INLINE = 90;

export function printDraft(draft: Draft, title: string): string {
  const document = new Document(undefined, { aliasDuplicateObjects: false });
  const sections = Object.entries(draft).filter(([, value]) => value !== undefined);
  const top = build(document, Object.fromEntries(sections), []);
  for (const [index, { key }] of (isMap(top) ? top.items : []).entries()) {
    if (!isScalar(key)) continue;
    key.spaceBefore = index > 0;
    addComment(key, SECTION_COMMENTS[String(key.value)]);
  }
  document.contents = top;
  document.commentBefore = ` ${title.replaceAll(/\p{Cc}/gu, ' ')}\n A section that is left out is not managed. docs/inventory.md lists all keys.`;
  visit(document, {
    Scalar(place, scalar, ancestors) {
      const text = String(scalar.value);
      // Other YAML readers, such as an editor's, take these for switches.
      if (/^(yes|no|on|off)$/i.test(text)) scalar.type = 'QUOTE_DOUBLE';
      // Without quotes, these would be a switch, a merge, or taken for an accident of copying.
      const isMisread = /^(true|false|<<)$/i.test(text) || (text !== FILL_IN && errorInText(text, true));
      if (typeof scalar.value === 'string' && isMisread) scalar.type = 'QUOTE_DOUBLE';
      // Several lines read back the same only as a block that starts with a word.
      const isInline = place === 'key' || ancestors.some((above) => isCollection(above) && above.flow);
      if (text.includes('\n') && (isInline || /^\s/.test(text))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: true });
}

function build(document: Document, data: unknown, path: string[]): Node {
  const node: Node = document.createNode(Array.isArray(data) ? [] : isRecord(data) ? {} : data);
  if (!isCollection(node)) return node;
  const isNodeEntry =
    path[0] === 'nodes' && path.length > 1 && path[2] !== 'vars' && !(path.length === 2 && Object(data).vars);
  let isShort = path.length > 1 && JSON.stringify(data).length <= MAX_INLINE;
  for (const [key, given] of entriesInOrder(data as object)) {
    if (given === undefined) continue;
    const { value, comment } = given instanceof Commented ? given : { value: given, comment: undefined };
    const child = build(document, value, [...path, key]);
    const head = isSeq(node) ? child : (document.createNode(key) as Scalar);
    addComment(head, comment);
    if (isSeq(node)) node.add(child);
    else node.add(document.createPair(head, child));
    if (comment || (isCollection(child) && !child.flow) || String(isScalar(child) && child.value).includes('\n'))
      isShort = false;
  }
  node.flow = isShort || isNodeEntry;
  return node;
}

function addComment(node: Node, comment: string | undefined): void {
  if (comment) node.commentBefore = [` ${comment}`, node.commentBefore].filter(Boolean).join('\n');
}
