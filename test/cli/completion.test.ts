import { chmodSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { PROVISION } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { offline } from './offline.ts';

const files = {
  'inventory.yaml': { nodes: [{ name: 'node-one', roles: ['worker'], labels: { zone: 'north' } }] },
  'other.yaml': { nodes: [{ name: 'elsewhere' }], groups: { gpu: {} } },
};

describe('completion', () => {
  const offers = {
    'maintenance o': ['on', 'off'],
    'task -i other.yaml proxy ca': ['ca-cert'],
    'traffic drain ': ['node-one'],
    'plan other.yaml --hosts ': ['all', 'gpu', 'elsewhere'],
    'plan --hosts=worker,!n': ['--hosts=worker,!node-one'],
    'plan none.yaml --hosts ': ['all'],
    'plan ': [],
    'plan -i ': [],
    'nonsense ': [],
  };
  for (const [line, words] of Object.entries(offers)) {
    it(`offers ${words.join(', ') || 'files'} for "${line}"`, async () => {
      const { stdout } = await offline(`__complete ${line}`, { cwd: scratchFolder(files) });
      expect(stdout.match(/^\S+/gm) ?? []).to.eql(words);
    });
  }

  const shells = {
    bash: ['bash --norc', 'source <(provision completion bash)'],
    zsh: ['zsh -f', 'autoload -U compinit; compinit -u -D; source <(provision completion zsh)'],
    fish: ['fish --no-config', 'provision completion fish | source'],
  };
  for (const [shell, [start, setUp]] of Object.entries(shells)) {
    it(`works in ${shell}, at the Tab key${shell === 'bash' ? '' : ' [long]'}`, async function () {
      this.timeout(180_000);
      if (!(await provide(shell))) this.skip();
      // Only completion reaches the program. What the user would have run is written down.
      const stand = `#!/bin/sh\ncase $1 in *complet*) exec '${process.execPath}' '${PROVISION}' "$@";; esac\necho "$*" >> ran\n`;
      const cwd = scratchFolder({ ...files, 'bin/provision': stand });
      chmodSync(`${cwd}/bin/provision`, 0o755);
      await execa('script', ['-qec', start, '/dev/null'], {
        cwd,
        env: { HOME: cwd, PATH: `${cwd}/bin:${process.env.PATH}`, TERM: 'xterm' },
        extendEnv: false,
        input: `${setUp}\nprovision pla\t--hos\tzone=n\toth\t\nexit\n`,
      });
      expect(readFileSync(`${cwd}/ran`, 'utf8')).to.equal('plan --hosts zone=north other.yaml\n');
    });
  }
});

/** Whether the shell is there, or could be installed. */
async function provide(shell) {
  const succeeds = async (script) => !(await execa('sh', ['-c', script], { reject: false, stdin: 'ignore' })).failed;
  if (process.platform !== 'linux') return false;
  if (await succeeds(`command -v ${shell}`)) return true;
  const apt = 'DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120';
  const isInstalled =
    process.getuid() === 0 && (await succeeds(`${apt} update && ${apt} install -y --no-install-recommends ${shell}`));
  if (!isInstalled && process.env.CI === 'true') throw new Error(`${shell} cannot be installed`);
  return isInstalled;
}
