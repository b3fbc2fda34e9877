// 50 and 250 real nodes.
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { PROVISION } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { provisionedFleet } from './support/fleet.ts';
import { floorOf, race, runOf } from './support/race.ts';

const SCREEN_ROWS = 24;

const lab = attachLab();

const fifty = await provisionedFleet(lab, 50);
async function withEditedFile(contender) {
  if (contender !== 'one file') return;
  for (const { name } of fifty.nodes) await lab.exec(name, 'echo >>/etc/profile.d/provision-proxy.sh');
}
await race(
  '50 nodes',
  { lab, inventory: fifty, rounds: 9, prepare: withEditedFile },
  {
    floor: floorOf(fifty),
    'no-change apply': runOf('apply', fifty),
    plan: runOf('plan --exit-code', fifty),
    'one file': runOf('apply', fifty),
  },
);

const all = await provisionedFleet(lab, 250);
await race(
  'No change, 250 nodes',
  { lab, inventory: all, rounds: 5 },
  {
    'apply --json': runOf('apply --json', all),
    'apply on a terminal': onTerminal(all),
    'through a jump host': runOf('apply --json', { ...all, ssh: { ...all.ssh, jump: 'ops@192.0.2.2' } }),
  },
);

function onTerminal(inventory) {
  const command = `stty rows ${SCREEN_ROWS} cols 80; ${process.execPath} ${PROVISION} apply ${inventoryFile(inventory)}`;
  return async () => {
    const { durationMs, stdout } = await execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
      extendEnv: false,
      env: { PATH: process.env.PATH, HOME: scratchFolder(), TERM: 'xterm' },
      stdin: 'ignore',
    });
    // Each frame starts by erasing the one before.
    const tallest = Math.max(...stdout.split('\x1b[2K').map((frame) => frame.split('\n').length));
    if (tallest > SCREEN_ROWS) throw new Error(`A frame of ${tallest} lines does not fit the screen.`);
    return { durationMs };
  };
}
