import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

const PARTS = '/etc/apt/sources.list.d';
// What apt trusts for a source that names no keyring.
const DEFAULT_KEYRING = '/etc/apt/trusted.gpg.d';

/** The mirror and keyring through which this host gets Debian itself. */
export async function findDebianSource() {
  let mirror = await findMirror();
  if (!mirror) {
    await execa('apt-get', ['update']);
    mirror = await findMirror();
  }
  if (!mirror) throw new Error("None of this machine's apt sources is a Debian mirror. Add one and try again.");
  return { mirror, keyring: findKeyring(mirror) ?? DEFAULT_KEYRING };
}

// Third-party repositories borrow Debian's suite names; only the label in the Release file tells them apart.
async function findMirror() {
  const filter = ['Origin: Debian', 'Label: Debian', 'Identifier: Packages'];
  const { stdout } = await execa('apt-get', ['indextargets', '--format', '$(REPO_URI)', ...filter], { lines: true });
  return stdout[0]?.replace(/\/$/, '');
}

function findKeyring(mirror: string) {
  return sourceEntries()
    .filter((entry) => entry.split(/\s+/).some((word) => word.replace(/\/$/, '') === mirror))
    .map((entry) => /signed-by(?:=|:\s*)(\/[^\s,\]]+)/i.exec(entry)?.[1])
    .find(Boolean);
}

/** An entry is a paragraph in a deb822 file, and a line in the older format. */
function sourceEntries() {
  const parts = existsSync(PARTS) ? readdirSync(PARTS).map((name) => join(PARTS, name)) : [];
  return ['/etc/apt/sources.list', ...parts]
    .filter((file) => /\.(list|sources)$/.test(file) && existsSync(file))
    .flatMap((file) => {
      const text = readFileSync(file, 'utf8').replace(/^[ \t]*#.*\n?/gm, '');
      return text.split(file.endsWith('.sources') ? /\n\s*\n/ : '\n');
    });
}
