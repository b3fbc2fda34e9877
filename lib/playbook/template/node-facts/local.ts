import { posix } from 'node:path';
import { parseIni } from './ini.ts';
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
    return sectionsIn(text) ?? `error loading facts as JSON or ini - please check content: ${path}`;
  }
}

function sectionsIn(text: string): Facts | undefined {
  const sections = parseIni(text);
  if (!sections) return undefined;
  const defaults = sections.get('DEFAULT') ?? [];
  sections.delete('DEFAULT');
  return Object.fromEntries([...sections].map(([title, own]) => [title, Object.fromEntries([...defaults, ...own])]));
}
