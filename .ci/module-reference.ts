// docs/modules.md, made from the modules themselves.
import { readFileSync } from 'node:fs';
import { packagePath } from '../lib/package-files.ts';
import { ANSIBLE_MODULES } from '../lib/playbook/modules/ansible/index.ts';
import type { Module } from '../lib/playbook/modules/module.ts';
import type { Param } from '../lib/playbook/modules/params.ts';

export const MODULES_PAGE = packagePath('docs/modules.md');
const MARKER = '<!-- `npm run docs` writes the rest of this page from the modules. -->';

export function currentModulesPage(): string {
  const [prose] = readFileSync(MODULES_PAGE, 'utf8').split(MARKER);
  const sections = Object.entries<Module[]>(ANSIBLE_MODULES).flatMap(([subject, modules]) => [
    `## ${subject}`,
    ...modules.toSorted((a, b) => a.name.localeCompare(b.name)).flatMap(paragraphsOf),
  ]);
  return `${prose}${MARKER}\n\n${sections.join('\n\n')}\n`;
}

function paragraphsOf({ name, aliases = [], collection, summary, differences = [], params, isOpen }: Module): string[] {
  const all = Object.entries<Param>(params);
  const names = [...(collection ? [`${collection}.${name}`] : []), ...aliases];
  const keys = all.filter(([, { noEffect }]) => !noEffect).map(([key, param]) => keyOf(key, param));
  const reasons = [...new Set(all.flatMap(([, { noEffect }]) => noEffect ?? []))];
  const idle = reasons.map((reason) => {
    const own = all.filter(([, { noEffect }]) => noEffect === reason).map(([key]) => code(key));
    return `${own.join(', ')} ${own.length > 1 ? 'have' : 'has'} no effect. ${reason}`;
  });
  return [
    `### ${name}`,
    `${summary}${names.length > 0 ? ` It is also called ${names.map(code).join(' or ')}.` : ''}`,
    `Keys: ${[...(isOpen ? ['any name'] : []), ...keys].join(', ') || 'none'}.`,
    [...differences, ...idle].map((line) => `- ${line}`).join('\n'),
  ].filter(Boolean);
}

function keyOf(key: string, { isRequired, otherNames = [], enum: choices }: Param): string {
  const remarks = [
    isRequired ? 'required' : '',
    otherNames.map((other) => `or ${code(other)}`).join(' '),
    choices?.join(', '),
  ];
  const shown = remarks.filter(Boolean).join('; ');
  return shown ? `${code(key)} (${shown})` : code(key);
}

function code(text: string): string {
  return `\`${text}\``;
}
