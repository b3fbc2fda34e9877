import { unique } from '../../../../collections.ts';
import { type Edited, splitLines, terminated, withUnixBreaks } from './edit-step.ts';

export interface IniOptions {
  section?: string;
  section_has_values?: { option: string; values: string[] }[];
  option?: string;
  values: string[];
  state?: 'present' | 'absent';
  exclusive?: boolean;
  no_extra_spaces?: boolean;
  ignore_spaces?: boolean;
  allow_no_value?: boolean;
  modify_inactive_option?: boolean;
}

export function withOption(text: string | undefined, options: IniOptions): Edited {
  const original = withUnixBreaks((text ?? '').replace(/^\uFEFF/, '')) || '\n';
  const lines = splitLines(original).map(terminated);
  const range = sectionIn(lines, options);
  const isAbsent = options.state === 'absent';
  let msg = 'OK';
  if (range) {
    const { lines: section, msg: said } = (isAbsent ? removed : assigned)(lines.slice(...range), options);
    lines.splice(range[0], range[1] - range[0], ...section);
    msg = said;
  } else if (!isAbsent) {
    lines.push(...newSection(options));
    msg = options.option ? 'section and option added' : 'only section added';
  }
  const edited = lines.join('');
  return edited === original ? { text, msg: 'OK' } : { text: edited, msg };
}

/** From its heading to the next. Without a name, it is what comes before the first heading. */
function sectionIn(lines: string[], { section, section_has_values = [] }: IniOptions): [number, number] | undefined {
  const headings = [...lines.flatMap((line, index) => (line.startsWith('[') ? index : [])), lines.length];
  if (!section) return [0, headings[0] ?? 0];
  const ranges = headings.slice(1).map((end, index): [number, number] => [headings[index] ?? 0, end]);
  return ranges.find(
    ([start, end]) =>
      lines[start]?.slice(1).trimStart().startsWith(section.trim()) &&
      /^\s*\]/.test(lines[start].slice(1).trimStart().slice(section.trim().length)) &&
      section_has_values.every(({ option, values }) =>
        lines.slice(start, end).some((line) => {
          const found = read(line, option);
          return found && (values.length === 0 || values.includes(found.value));
        }),
      ),
  );
}

function assigned(section: string[], options: IniOptions): { lines: string[]; msg: string } {
  const { option, exclusive = true, allow_no_value: mayBeBare, modify_inactive_option = true } = options;
  if (!option) return { lines: section, msg: 'OK' };
  const candidates = section.flatMap((line, index) => {
    const found = read(line, option);
    return found && (found.isActive || modify_inactive_option) ? { ...found, index } : [];
  });
  const lines = [...section];
  const pending = unique(options.values);
  const settled = new Set<number>();
  let hasBare = false;
  const settle = ({ index, isActive, value }: (typeof candidates)[number], wanted: string | undefined): void => {
    settled.add(index);
    hasBare ||= wanted === undefined;
    if (!(options.ignore_spaces && isActive && value === (wanted ?? '')))
      lines[index] = lineFor(option, wanted, options);
  };

  // Lines that have a wanted value keep it. The others take what is left, or go.
  for (const candidate of candidates) {
    const at = pending.indexOf(candidate.value);
    if (at >= 0) settle(candidate, pending.splice(at, 1)[0] || (mayBeBare ? undefined : ''));
    else if (options.values.length === 0 && mayBeBare && !hasBare) settle(candidate, undefined);
  }
  for (const candidate of exclusive && !mayBeBare ? candidates.filter(({ index }) => !settled.has(index)) : []) {
    if (pending.length > 0) settle(candidate, pending.shift());
    else lines[candidate.index] = '';
  }
  const added = options.values.length === 0 && mayBeBare && !hasBare ? [undefined] : pending;
  const end = lines.findLastIndex((line) => !/^[ \t]*([#;].*)?\n?$/.test(line)) + 1;
  lines.splice(end, 0, ...added.map((value) => lineFor(option, value, options)));
  return { lines, msg: added.length > 0 ? 'option added' : 'option changed' };
}

function removed(
  section: string[],
  { option, values, exclusive = true }: IniOptions,
): { lines: string[]; msg: string } {
  if (!option) return { lines: [], msg: 'section removed' };
  const goes = (line: string): boolean => {
    const found = read(line, option);
    return found?.isActive === true && (exclusive || values.includes(found.value));
  };
  return { lines: section.filter((line) => !goes(line)), msg: 'option changed' };
}

function newSection(options: IniOptions): string[] {
  const { section, section_has_values = [], option, exclusive = true } = options;
  const linesFor = (name: string, values: string[]): string[] =>
    (values.length === 0 && options.allow_no_value ? [undefined] : values).map((one) => lineFor(name, one, options));
  const ownConditions = exclusive ? [] : section_has_values.filter((one) => one.option === option);
  return [
    `[${section}]\n`,
    ...section_has_values.flatMap((one) => (one.option === option ? [] : linesFor(one.option, one.values))),
    ...(option ? linesFor(option, unique([options, ...ownConditions].flatMap(({ values }) => values))) : []),
  ];
}

function read(line: string, option: string): { value: string; isActive: boolean } | undefined {
  const [lead = '', comment] = /^[ \t]*([#;]?)[ \t]*/.exec(line) ?? [];
  // The name itself may start with what looks like a comment.
  const [rest, isActive] = line.trimStart().startsWith(option)
    ? [line.trimStart(), true]
    : [line.slice(lead.length), !comment];
  const match = rest.startsWith(option) ? /^[ \t]*(?:=[ \t]*([^\n]*))?\n?$/.exec(rest.slice(option.length)) : undefined;
  return match ? { value: match[1] ?? '', isActive } : undefined;
}

function lineFor(option: string, value: string | undefined, { no_extra_spaces }: IniOptions): string {
  return value === undefined ? `${option}\n` : `${option}${no_extra_spaces ? '=' : ' = '}${value}\n`;
}
