import { posix } from 'node:path';
import { parseIni, type Section } from './ini.ts';
import type { Facts, Readings } from './readings.ts';

export const LOCAL_FOLDER = '/etc/ansible/facts.d';

/** As in Ansible, a file that gives no fact has the reason for its value. */
export function localFacts(node: Readings): Facts {
  const ofProgram = (path: string): unknown => {
    const output = node.text(`output of ${path}`);
    return output === undefined ? `${path} is a program, which only a setup step runs` : parseFact(path, output);
  };
  const entries = [
    ...node.lines('locals').map((path) => [path, parseFact(path, node.text(path) ?? '')] as const),
    ...node.lines('dead-links').map((path) => [path, `Could not stat fact (${path})`] as const),
    ...node.lines('programs').map((path) => [path, ofProgram(path)] as const),
  ];
  const local = Object.fromEntries(entries.map(([path, value]) => [posix.basename(path, '.fact'), value]));
  // It is the one fact that keeps its prefix in `ansible_facts`.
  return { local, ansible_local: local };
}

function parseFact(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return sectionsIn(path, text) ?? `error loading facts as JSON or ini - please check content: ${path}`;
  }
}

function sectionsIn(path: string, text: string): Facts | string | undefined {
  const sections = parseIni(text);
  if (!sections) return undefined;
  const defaults = sections.get('DEFAULT') ?? [];
  sections.delete('DEFAULT');
  const filled = [...sections].map(([title, own]) => {
    const section = new Map([...defaults, ...own]);
    return [
      title,
      Object.fromEntries([...section].map(([key, value]) => [key, interpolated(value, section)])),
    ] as const;
  });
  const isBroken = filled.some(([, section]) => Object.values(section).includes(undefined));
  return isBroken ? `error loading facts as ini - please check content: ${path}` : Object.fromEntries(filled);
}

/** "%(KEY)s" is another value of the section, and "%%" a percent sign. Undefined for any other use of that sign. */
function interpolated(value: string | undefined, section: Section, depth = 0): string | undefined {
  if (value === undefined || depth > 10) return undefined;
  const parts = [...value.matchAll(/%\(([^)]+)\)s|%%?|[^%]+/g)].map(([part, key]) => {
    if (key) return interpolated(section.get(key.toLowerCase()), section, depth + 1);
    return part === '%' ? undefined : part.replace('%%', '%');
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}
