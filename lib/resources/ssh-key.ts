// A key pair that ssh-keygen makes on the node. The pair that a change replaces stays there too, for a rollback.
import { createHash } from 'node:crypto';
import { mapProbe, type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import type { Attributes } from './file-content.ts';
import { oneStep } from './one-step.ts';
import { type Difference, type Resource, STATE_FOLDER } from './resource.ts';
import { inTurn, undoable } from './undoable.ts';

export interface KeyPlace {
  path: string;
  /** A relative path starts at this user's home, and a new pair is this user's. */
  user?: string;
  passphrase?: string;
}

export interface KeyPair {
  path: string;
  hasKeygen: boolean;
  privateFile: Attributes | undefined;
  publicFile: Attributes | undefined;
  /** The line in the public file. */
  published: string | undefined;
  /** What follows from the private key. Undefined when that cannot be read. */
  key: { line: string; bits: number; type: string; fingerprint: string } | undefined;
}

export type KeyChange = Pick<Difference, 'action' | 'summary' | 'unmet'> & { scripts: string[] };

export function sshKey(place: KeyPlace, request: object, changeOf: (live: KeyPair) => KeyChange | undefined): Resource {
  const name = place.path.startsWith('/') ? place.path : `~${place.user}/${place.path}`;
  const stem = `${STATE_FOLDER}/replaced-keys/${createHash('sha256').update(name).digest('hex').slice(0, 16)}`;
  const compare = (live: KeyPair, copy: string): Difference | undefined => {
    const change = changeOf(live);
    if (!change) return undefined;
    const { action, summary, unmet, scripts } = change;
    if (scripts.length === 0) return { action, summary, unmet, operations: [] };
    const script = inTurn([onKey('keep', place, copy), ...scripts]);
    const step = oneStep(action, `the key ${name}`, { script, undo: onKey('restore', place, copy) }, summary);
    // These are checked for links that another user could have laid.
    return { ...step, unmet, paths: name === place.path ? [name, `${name}.pub`] : undefined };
  };
  return undoable({
    id: `ssh-key:${name}`,
    name,
    request,
    watches: [name, `${name}.pub`],
    look: (count) => mapProbe(readKeyPair(place), (live) => compare(live, `${stem}.${count}`)),
  });
}

export function generateKey(place: KeyPlace, type: string, bits: number | undefined, comment: string): string {
  const size = bits ? ['-b', String(bits)] : [];
  return onKey('generate', place, '-t', type, ...size, '-C', comment, '-N', place.passphrase ?? '');
}

export function readKeyPair(place: KeyPlace): Probe<KeyPair> {
  return probe(onKey('read', place, place.passphrase ?? ''), (output) => {
    const after = (word: string): string | undefined => new RegExp(`^${word} (.*)$`, 'm').exec(output)?.[1]?.trim();
    const [, bits, fingerprint = '', type] = /^(\d+) (\S+) .*\((\S+)\)$/.exec(after('fingerprint') ?? '') ?? [];
    return {
      path: after('path') ?? place.path,
      hasKeygen: after('lacks') === undefined,
      privateFile: parseAttributes(after('private')),
      publicFile: parseAttributes(after('public')),
      published: after('published'),
      key: type
        ? { line: after('derived') ?? '', bits: Number(bits), type: type.toLowerCase(), fingerprint }
        : undefined,
    };
  });
}

function onKey(verb: string, { user = '', path }: KeyPlace, ...args: string[]): string {
  return shellScript('lib/resources/shell/ssh-key.sh', verb, user, path, ...args);
}

function parseAttributes(line: string | undefined): Attributes | undefined {
  const [mode, uid = '', gid = '', owner = '', group = ''] = line?.split(' ') ?? [];
  return mode ? { mode: Number.parseInt(mode, 8), owner, group, ids: { owner: uid, group: gid } } : undefined;
}
