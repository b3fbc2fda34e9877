// An import prints no password, but Ansible does not mark them. They are told by their names and by their use.
import { isMapping } from '../../document/ansible-values.ts';
import type { Variables } from './model.ts';

const PASSWORD_KEY = /(?<!^update_)(pass(word|wd|phrase)|secret|token|(secret|api|access)_?key)$|(^|_)pass$/i;

/** Also true for a variable that a password's template fills in. */
export function passwordKeys(layers: Variables[]): (key: string) => boolean {
  const templates: [key: string, text: string][] = [];
  const collect = (key: string, data: unknown): void => {
    if (typeof data === 'string' && data.includes('{{')) templates.push([key, data]);
    else if (Array.isArray(data)) for (const item of data) collect(key, item);
    else if (isMapping(data)) for (const [inner, item] of Object.entries(data)) collect(inner, item);
  };
  for (const layer of layers) for (const [name, { typed }] of layer) collect(name, typed);

  const used = new Set<string>();
  const isPassword = (key: string): boolean => used.has(key) || PASSWORD_KEY.test(key);
  for (let known = -1; known < used.size; ) {
    known = used.size;
    for (const [key, text] of templates) {
      const secret = isPassword(key) ? text : (passwordInUrl(text)?.password ?? '');
      for (const [, name = ''] of secret.matchAll(/\{\{\s*(?:[\w.]+\.|\w+\[['"])?(\w+)['"\]\s]*(?:\||\}\})/g))
        used.add(name);
    }
  }
  return isPassword;
}

export function passwordInUrl(text: string): { before: string; password: string; after: string } | undefined {
  const found = /(:\/\/(?:\{\{[^{}]*\}\}|[^\s:/{])*:)(?!\d+\/)((?:\{\{[^{}]*\}\}|(?!\{\{|:\/\/)\S)+)@/.exec(text);
  if (!found) return undefined;
  const [whole, user = '', password = ''] = found;
  return { before: text.slice(0, found.index) + user, password, after: text.slice(found.index + whole.length - 1) };
}
