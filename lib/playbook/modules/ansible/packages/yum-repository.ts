import { posix } from 'node:path';
import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { parseIni, type Section } from '../../../template/node-facts/ini.ts';
import { defineModule, failure } from '../../module.ts';
import { alias, commaList, nodePath, required } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { word } from './built.ts';

const words = commaList(word);
const each = <S>(names: string, schema: S): Record<string, S> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, schema]));

/** The keys that go into the file under their own names. */
const OPTIONS = {
  ...each(
    `bandwidth cost deltarpm_metadata_percentage deltarpm_percentage failovermethod gpgcakey http_caching include ip_resolve
    metadata_expire metadata_expire_filter metalink mirrorlist mirrorlist_expire password priority proxy proxy_password
    proxy_username retries throttle timeout ui_repoid_vars username`,
    word,
  ),
  ...each(
    `async countme enabled enablegroups gpgcheck keepalive module_hotfixes protect repo_gpgcheck s3_enabled
    skip_if_unavailable ssl_check_cert_permissions`,
    flag(),
  ),
  ...each('baseurl gpgkey includepkgs', words),
  exclude: alias(words, 'excludepkgs'),
  sslcacert: alias(word, 'ca_cert'),
  sslclientcert: alias(word, 'client_cert'),
  sslclientkey: alias(word, 'client_key'),
  sslverify: alias(flag(), 'validate_certs'),
};

export const yumRepository = defineModule({
  name: 'yum_repository',
  summary: 'Writes or removes a repository of dnf and yum, as a section of a file in `/etc/yum.repos.d`.',
  differences: ['A missing `reposdir` is created, because a plan cannot tell whether an earlier step brings it.'],
  params: {
    name: required(word),
    description: word,
    state: choice(['present', 'absent']),
    file: word,
    reposdir: nodePath,
    ...OPTIONS,
    ...ATTRIBUTES,
  },
  build(values, context) {
    const { name, description, state = 'present', file = name, reposdir = '/etc/yum.repos.d' } = values;
    const given: Record<string, unknown> = { ...values, name: description };
    if (state === 'present' && !(given.baseurl ?? given.mirrorlist ?? given.metalink))
      return failure('state is present but any of the following are missing: baseurl, mirrorlist, metalink');
    if (state === 'present' && description === undefined)
      return failure('state is present but all of the following are missing: description');
    const keys = ['name', ...Object.keys(OPTIONS)].filter((key) => given[key] !== undefined).sort();
    const section = state === 'present' ? new Map(keys.map((key) => [key, formatValue(key, given[key])])) : undefined;
    const isSensitive = (): boolean => context.isSensitive() || keys.some((key) => key.endsWith('password'));
    const built = editText(posix.join(reposdir, `${file}.repo`), (text) => withSection(text, name, section), values, {
      ...context,
      isSensitive,
    });
    return { ...built, result: () => ({ repo: name, state }) };
  },
});

/** A file that changes loses its comments, and has the section last. One without sections goes. */
export function withSection(text: string | undefined, name: string, wanted: Section | undefined): string | undefined {
  const sections = parseIni(text ?? '');
  if (!sections)
    throw new NodeError('the file of the repository has a line that is neither a section nor a setting', {
      remedy: 'Correct it on the node, or name another `file`.',
    });
  const essence = (section: Section | undefined): string => JSON.stringify(section && [...section].map(String).sort());
  if (essence(sections.get(name)) === essence(wanted)) return text;
  sections.delete(name);
  if (wanted) sections.set(name, wanted);
  const formatted = [...sections].map(
    ([title, section]) =>
      `[${title}]\n${[...section].map(([key, value]) => `${key} = ${value.replaceAll('\n', '\n\t')}\n`).join('')}\n`,
  );
  return formatted.join('') || undefined;
}

function formatValue(key: string, value: unknown): string {
  if (Array.isArray(value)) return value.join(key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ');
  return String(typeof value === 'boolean' ? Number(value) : value);
}
