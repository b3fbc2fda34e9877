// Reads what a package manager says that it would do.

/** Without `from` it is installed, and without `to` removed. */
export type PackageChange = { name: string; from?: string; to?: string };

export interface Forecast {
  changes: PackageChange[];
  /** Each NAME=VERSION that is or was installed, and that no repository offers. */
  lost: string[];
  /** With apt: those that are asked for, and so far only installed for the sake of others. */
  automatic?: string[];
  /** Why there is no forecast. `isUnlisted` if newer lists may be all that it takes. */
  trouble?: { output: string; isUnlisted: boolean };
}

export function parseApt(output: string): Forecast {
  const changes = [...output.matchAll(/^(Inst|Remv|Purg|Conf) (\S+)(?: \[(\S+)\])?(?: \((\S+))?/gm)].map(
    ([, verb, name = '', from, to]) => ({ name, from: verb === 'Purg' ? (from ?? 'configuration') : from, to }),
  );
  // A package that is only configured was left half installed.
  const distinct = changes.filter(({ name }, index) => changes.findIndex((other) => other.name === name) === index);
  if (!/^failed$/m.test(output))
    return { changes: distinct, lost: named('Lost', output), automatic: named('Mark', output) };
  const isUnlisted = /^E: (Unable to locate|Version .* not found|Package .* no installation candidate)/m.test(output);
  const lines = output.split('\n').filter((line) => !/^(asked$|failed$|Reading |Building |Lost |Mark )/.test(line));
  return { changes: [], lost: named('Lost', output), trouble: { output: lines.join('\n'), isUnlisted } };
}

export function parseDnf(output: string): Forecast {
  const installed = new Map([...output.matchAll(/^Has (\S+ \S+) (\S+)$/gm)].map(([, key, version]) => [key, version]));
  const sections = output.matchAll(/^(Install|Upgrad|Updat|Downgrad|Remov)ing[^\n]*:\n((?: .*\n?)+)/gm);
  const changes = [...sections].flatMap(([, verb, rows = '']) =>
    // A long name has a line of its own.
    [...rows.matchAll(/^ (\S+)\s+(\S+)\s+(?:0:)?(\S+)\s+\S+\s+[\d.]+ +\w*$/gm)].map(([, name = '', arch, version]) =>
      verb === 'Remov'
        ? { name, from: version }
        : { name, from: verb === 'Install' ? undefined : installed.get(`${name} ${arch}`), to: version },
    ),
  );
  const error = /^(Error: |No match for argument|Failed to resolve|Cache-only enabled)[\s\S]*/m.exec(output)?.[0];
  return { changes, lost: named('Lost', output), trouble: error === undefined ? undefined : rpmTrouble(error) };
}

export function parseZypper(output: string): Forecast {
  const sections = output.matchAll(/<to-(install|upgrade|downgrade|remove|reinstall)>([\s\S]*?)<\/to-/g);
  const changes = [...sections].flatMap(([, verb, rows = '']) =>
    [...rows.matchAll(/<solvable [^>]*/g)].map(([row]) => {
      const attribute = (key: string): string | undefined => new RegExp(` ${key}="([^"]*)"`).exec(row)?.[1];
      const [name = '', version, old] = ['name', 'edition', 'edition-old'].map(attribute);
      return verb === 'remove' ? { name, from: version } : { name, from: old, to: version };
    }),
  );
  // zypper sums up each command that it could work out.
  const isComplete = output.split('<install-summary').length === output.split(/^Would /m).length;
  const messages = [...output.matchAll(/<(?:message type="error"|description)>([^<]+)/g)].map(([, text]) => text);
  const hasFailed = !isComplete && (messages.length > 0 || !output.includes('Nothing to do'));
  return { changes, lost: named('Lost', output), trouble: hasFailed ? rpmTrouble(messages.join('\n')) : undefined };
}

// dnf and zypper refresh their lists when they install, so only the attempt tells.
function rpmTrouble(output: string): Forecast['trouble'] {
  return { output: output.replaceAll(/^Has .*\n?/gm, ''), isUnlisted: true };
}

function named(word: string, output: string): string[] {
  return [...output.matchAll(new RegExp(`^${word} (\\S+)$`, 'gm'))].map(([, name = '']) => name);
}
