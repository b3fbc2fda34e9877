// The lines of an authorized_keys file.
import { linesOf, textOf } from './lines.ts';

export interface PublicKey {
  options: string[];
  type: string;
  data: string;
  comment: string;
}

const TYPE =
  /^(ssh-(rsa|dss|ed25519|xmss)|rsa-sha2-\d+|ecdsa-sha2-nistp\d+|(webauthn-)?sk-[\w-]+)(-cert-v01)?(@openssh\.com)?$/;

export function parseKey(line: string): PublicKey | undefined {
  const words = line.replaceAll('\\#', '#').trim().split(/\s+/);
  const at = words.findIndex((word) => TYPE.test(word));
  const [type, data, ...comment] = words.slice(at);
  if (at === -1 || !type || !data || words[0]?.startsWith('#')) return undefined;
  return { options: splitOptions(words.slice(0, at).join(' ')), type, data, comment: comment.join(' ') };
}

export function splitOptions(options: string): string[] {
  return options.match(/(?:[^,"']|"[^"]*"|'[^']*')+/g) ?? [];
}

/** A key that differs in its options or comment moves to the end. With `exclusive`, no other line stays. */
export function withKeys(
  text: string | undefined,
  keys: PublicKey[],
  state: 'present' | 'exclusive' | 'absent',
): string | undefined {
  const lines = linesOf(text).map((line) => ({ line, key: parseKey(line) }));
  const kept = lines.filter(({ key }) => {
    const wanted = keys.findLast(({ data }) => data === key?.data);
    if (!key || !wanted) return state !== 'exclusive';
    return state !== 'absent' && identityOf(key) === identityOf(wanted);
  });
  const added = keys.filter(
    ({ data }, index) =>
      state !== 'absent' &&
      !kept.some(({ key }) => key?.data === data) &&
      index === keys.findLastIndex((key) => key.data === data),
  );
  if (kept.length === lines.length && added.length === 0) return text;
  return textOf([...kept.map(({ line, key }) => (key ? formatKey(key) : line)), ...added.map(formatKey)]);
}

function identityOf(key: PublicKey): string {
  return formatKey({ ...key, options: key.options.toSorted() });
}

// Ansible leaves the blank before an empty comment.
function formatKey({ options, type, data, comment }: PublicKey): string {
  return [...(options.length > 0 ? [options.join(',')] : []), type, data, comment].join(' ');
}
