// The key reference of docs/inventory.md, made from the schema that validates inventories.
import { readFileSync } from 'node:fs';
import { branchesOf, type Shape } from '../lib/document/shape.ts';
import { inventorySchema } from '../lib/inventory/schema.ts';
import { packagePath } from '../lib/package-files.ts';
import { TASKS } from '../tasks/index.ts';

export const PAGE = packagePath('docs/inventory.md');
const MARKER = '<!-- `npm run docs` writes the rest of this page from the schema. -->';
// Their keys are listed under the top-level section.
const REPEATS = new Set(['nodes[].ssh', 'nodes[].proxy.consumers', 'ingressNginx']);

/** The page with its prose as it is, and the reference as it should be. */
export function currentPage(): string {
  const [prose] = readFileSync(PAGE, 'utf8').split(MARKER);
  const root = inventorySchema(TASKS) as Shape;
  const sections = Object.entries(root.properties ?? {}).map(([key, shape]) => {
    const rows = rowsOf(key, shape, root.required?.includes(key));
    return [`### ${key}`, '', '| Key | Value | Default | Meaning |', '|---|---|---|---|', ...rows].join('\n');
  });
  return `${prose}${MARKER}\n\n${sections.join('\n\n')}\n`;
}

function rowsOf(path: string, shape: Shape, isRequired = false): string[] {
  const fallback = isRequired ? 'required' : shape.default === undefined ? '' : code(shape.default);
  const cells = [code(path), kindOf(shape), fallback, shape.description ?? ''];
  const row = `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return REPEATS.has(path) ? [row] : [row, ...rowsBelow(path, shape)];
}

function rowsBelow(path: string, shape: Shape): string[] {
  if (shape.secret) return [];
  return branchesOf(shape).flatMap(({ items, properties = {}, additionalProperties, required }) => [
    ...(items ? rowsBelow(`${path}[]`, items) : []),
    ...(typeof additionalProperties === 'object' ? rowsBelow(`${path}.NAME`, additionalProperties) : []),
    ...Object.entries(properties).flatMap(([key, child]) => rowsOf(`${path}.${key}`, child, required?.includes(key))),
  ]);
}

function kindOf(shape: Shape & { const?: unknown; minimum?: number; maximum?: number; pattern?: string }): string {
  if (shape.secret) return '[secret](#secrets)';
  if (shape.anyOf) return shape.anyOf.map(kindOf).join(' or ');
  if (shape.enum) return shape.enum.map(code).join(', ');
  if (shape.const !== undefined) return code(shape.const);
  if (shape.items) return `list (${kindOf(shape.items)})`;
  if (typeof shape.additionalProperties === 'object') return `mapping (${kindOf(shape.additionalProperties)})`;
  if (shape.type === 'object') return 'mapping';
  if (shape.type === 'boolean') return '`true`, `false`';
  if (shape.type === 'integer') return [...new Set([shape.minimum, shape.maximum])].join(' to ');
  // Code style keeps an example URL from becoming a link.
  return shape.expected?.replaceAll(/https?:\/\/[^\s,]*/g, code) ?? 'text';
}

function code(value: unknown): string {
  return `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}
