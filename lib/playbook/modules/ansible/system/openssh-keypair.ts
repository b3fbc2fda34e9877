import { choice, flag, integer } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { attributeChanges, formatMode } from '../../../../resources/file-content.ts';
import { KNOWN_AFTER_APPLY } from '../../../../resources/resource.ts';
import { generateKey, type KeyChange, type KeyPair, readKeyPair, sshKey } from '../../../../resources/ssh-key.ts';
import { defineModule, SLOT } from '../../module.ts';
import { anyText, nodePath, oneLine, required, type Values } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { missingProgram } from './missing-program.ts';

const SIZES = { rsa: 4096, dsa: 1024, ecdsa: 256, ed25519: 256 };
const FORCE = 'To replace it, say `regenerate: full_idempotence`.';

const params = {
  path: required(nodePath),
  state: choice(['present', 'absent']),
  type: choice(['rsa', 'dsa', 'ecdsa', 'ed25519']),
  size: integer(256, 16_384),
  comment: oneLine,
  passphrase: anyText,
  force: flag(),
  regenerate: choice(['never', 'fail', 'partial_idempotence', 'full_idempotence', 'always']),
  backend: choice(['auto', 'cryptography', 'opensshbin']),
  private_key_format: choice(['auto', 'ssh']),
  ...ATTRIBUTES,
};

type Wanted = Values<typeof params> & { type: keyof typeof SIZES; size: number };

export const opensshKeypair = defineModule({
  name: 'openssh_keypair',
  collection: 'community.crypto',
  summary: 'Makes a key pair on the node with ssh-keygen. The private key never leaves the node.',
  differences: [
    'A pair that is replaced or removed stays in /var/lib/provision/replaced-keys, for root alone, so that a rollback brings it back.',
    "Every `backend` uses ssh-keygen and its own format, since nodes need no Python. `passphrase` is one of that program's arguments, which other users of the node can see while it runs, and root in the record of the run.",
  ],
  params,
  build(values, context) {
    const { path, passphrase, type = 'rsa' } = values;
    const size = type === 'ed25519' ? 256 : (values.size ?? SIZES[type]);
    const allowed = { rsa: size >= 1024, dsa: size === 1024, ecdsa: [256, 384, 521].includes(size), ed25519: true };
    if (!allowed[type])
      context.refuse('size', `there is no ${type} key of ${size} bits`, `The usual size is ${SIZES[type]}.`);
    const owner = values.owner ?? (context.user === 'root' ? undefined : context.user);
    const wanted = { ...values, type, size, owner };
    const place = { path, passphrase };
    return {
      resources: [sshKey(place, { ...wanted, mode: values.mode?.(0o600) }, (live) => changePair(wanted, live))],
      placement: { slot: SLOT.scripts, closes: 'keys' },
      result: () => ({ size, type, filename: path }),
      afterwards: mapProbe(readKeyPair(place), ({ key, published }) => ({
        fingerprint: key?.fingerprint ?? '',
        public_key: halvesOf(published).key,
        comment: halvesOf(published).comment,
      })),
    };
  },
});

function changePair(wanted: Wanted, live: KeyPair): KeyChange | undefined {
  const { path, type, size, comment, force, regenerate = 'partial_idempotence' } = wanted;
  const { key, privateFile, publicFile } = live;
  const removal = {
    action: 'remove',
    summary: 'key pair',
    scripts: [commandLine('rm', '-f', '--', path, `${path}.pub`)],
  };
  if (wanted.state === 'absent') return (privateFile ?? publicFile) && removal;
  if (!live.hasKeygen) return blocked(missingProgram('ssh-keygen', 'openssh-client'));
  const isForced = force || regenerate === 'always';
  if (privateFile && !key && !isForced && regenerate !== 'full_idempotence')
    return blocked(
      new NodeError(`Unable to read the key ${path}: it is broken or has another passphrase`, { remedy: FORCE }),
    );
  const fits = key?.type === type && key.bits === size;
  if (key && !fits && !isForced && regenerate === 'fail')
    return blocked(
      new NodeError(`Key has wrong type and/or size: ${path} is ${key.type} ${key.bits}`, { remedy: FORCE }),
    );

  const attributes = setAttributes(wanted, live);
  if (!key || isForced || (!fits && regenerate !== 'never')) {
    const generation = generateKey(wanted, type, type === 'ed25519' ? undefined : size, comment ?? '');
    const summary = `${key ? `${key.type} ${key.bits} to ` : ''}${type} ${size}`;
    return { action: privateFile ? 'replace' : 'create', summary, scripts: [generation, ...attributes.scripts] };
  }
  const [derived, published] = [halvesOf(key.line), halvesOf(live.published)];
  const isPublished = derived.key === published.key && (comment ?? published.comment) === published.comment;
  const changes = [...(isPublished ? [] : ['its public key']), ...attributes.changes];
  if (changes.length === 0) return undefined;
  const line = `${derived.key} ${comment ?? derived.comment}`.trim();
  const publishing = [
    ...(comment && comment !== derived.comment
      ? [commandLine('ssh-keygen', '-q', '-c', '-C', comment, '-P', wanted.passphrase ?? '', '-f', path)]
      : []),
    `printf '%s\\n' ${quote(line)} >${quote(`${path}.pub`)}`,
  ];
  return {
    action: 'update',
    summary: changes.join(', '),
    scripts: [...(isPublished ? [] : publishing), ...attributes.scripts],
  };
}

function setAttributes({ path, mode, owner, group }: Wanted, live: KeyPair): { changes: string[]; scripts: string[] } {
  const halves = [
    { file: path, found: live.privateFile ?? { mode: 0o600, owner: 'root', group: 'root' } },
    { file: `${path}.pub`, found: live.publicFile ?? { mode: 0o644, owner: 'root', group: 'root' } },
  ];
  return {
    changes: halves.flatMap(({ found }) =>
      attributeChanges(found, {
        mode: mode?.(found.mode) ?? found.mode,
        owner: owner ?? found.owner,
        group: group ?? found.group,
      }),
    ),
    scripts: halves.flatMap(({ file, found }) => [
      ...(owner || group ? [commandLine('chown', '--', `${owner ?? ''}${group ? `:${group}` : ''}`, file)] : []),
      ...(mode ? [commandLine('chmod', formatMode(mode(found.mode)), '--', file)] : []),
    ]),
  };
}

function blocked(unmet: NodeError): KeyChange {
  return { action: 'unknown', summary: KNOWN_AFTER_APPLY, unmet, scripts: [] };
}

function halvesOf(line = ''): { key: string; comment: string } {
  const words = line.split(' ');
  return { key: words.slice(0, 2).join(' '), comment: words.slice(2).join(' ') };
}
