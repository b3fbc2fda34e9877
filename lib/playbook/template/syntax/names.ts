/** A filter, test or lookup that a template names. */
export interface Use {
  kind: 'filter' | 'test' | 'lookup';
  name: string;
  line: number;
}

/** Without the collection, if it is one whose filters, tests and lookups are built in. */
export function shortName(name: string): string {
  return name.replace(/^(ansible\.(builtin|legacy|utils|netcommon)|community\.general)\./, '');
}
