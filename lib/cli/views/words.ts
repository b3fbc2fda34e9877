import { formatText, paint, type Text } from '../output.ts';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A list that stays short with many nodes. */
export function listNames(names: string[], limit = 12): string {
  if (names.length <= limit + 1) return names.join(', ');
  return `${names.slice(0, limit).join(', ')} and ${names.length - limit} more`;
}

/** Like `listNames`, but many numbered nodes become ranges, such as "w-1 to w-497". It keeps to `width` if it can. */
export function listNodes(names: string[], limit = 8, width = Infinity): string {
  if (names.length <= limit && names.join(', ').length <= width) return names.join(', ');
  const ranges: string[][] = [];
  for (const name of names) {
    const range = ranges.at(-1);
    if (range && name === successorOf(range.at(-1) ?? '')) range.push(name);
    else ranges.push([name]);
  }
  const parts = ranges.flatMap((range) => (range.length < 3 ? range.map((name) => [name]) : [range]));
  const withFirst = (amount: number): string => {
    const shown = parts.slice(0, amount);
    const more = names.length - shown.flat().length;
    const words = shown.map((range) => (range.length === 1 ? range[0] : `${range[0]} to ${range.at(-1)}`));
    return `${words.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  };
  for (let amount = Math.min(limit, parts.length); amount > 0; amount--)
    if (withFirst(amount).length <= width) return withFirst(amount);
  return names.length === 1 ? withFirst(1) : count(names.length, 'node');
}

// The number may stand before a domain.
function successorOf(name: string): string | undefined {
  const next = name.replace(/\d+(?=[^\d.]*(\.|$))/, (digits) =>
    String(Number(digits) + 1).padStart(digits.length, '0'),
  );
  return next === name ? undefined : next;
}

/** Nothing, when there are no rows. */
export function titledTable(title: string, rows: Text[][]): Text[] {
  return rows.length > 0 ? [paint('bold', title), ...table(rows), ''] : [];
}

/** Pads the cells into columns. */
export function table(rows: Text[][], indent = '  '): Text[] {
  const widthOf = (cell: Text | undefined): number => formatText(cell ?? '').length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0),
  );
  return rows.map((row) => {
    const cells = row.slice(0, row.findLastIndex((cell) => widthOf(cell) > 0) + 1);
    const gapAfter = (column: number): number =>
      column === cells.length - 1 ? 0 : (widths[column] ?? 0) - widthOf(cells[column]) + 2;
    return [indent, cells.map((cell, column) => [cell, ' '.repeat(gapAfter(column))])];
  });
}
