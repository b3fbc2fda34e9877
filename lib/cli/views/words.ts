import { formatText, paint, type Text } from '../output.ts';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A list that stays short with many nodes. */
export function listNames(names: string[], limit = 12): string {
  if (names.length <= limit + 1) return names.join(', ');
  return `${names.slice(0, limit).join(', ')} and ${names.length - limit} more`;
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
