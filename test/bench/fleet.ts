// 50 and 250 real nodes.
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { GATEWAY } from '../lab/harness/topology.ts';
import { PROVISION } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { provisionedFleet } from './support/fleet.ts';
import { floorOf, race, runOf } from './support/race.ts';
import { withUsage } from './support/usage.ts';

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
    'through a jump host': runOf('apply --json', behindJumpHost(fifty)),
  },
);

const all = await provisionedFleet(lab, 250);
await race(
  'No change, 250 nodes',
  { lab, inventory: all, rounds: 5 },
  {
    'apply --json': runOf('apply --json', all),
    'apply on a terminal': onTerminal(all),
    'through a jump host': runOf('apply --json', behindJumpHost(all)),
  },
);

function behindJumpHost(inventory) {
  return { ...inventory, ssh: { ...inventory.ssh, jump: `ops@${GATEWAY.address}` } };
}

function onTerminal(inventory) {
  const command = `stty rows ${SCREEN_ROWS} cols 80; ${process.execPath} ${PROVISION} apply ${inventoryFile(inventory)}`;
  return () =>
    withUsage(async (env) => {
      const result = await execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
        extendEnv: false,
        env: { ...env, PATH: process.env.PATH, HOME: scratchFolder(), TERM: 'xterm' },
        stdin: 'ignore',
      });
      // Each frame starts by erasing the one before.
      const tallest = Math.max(...result.stdout.split('\x1b[2K').map((frame) => frame.split('\n').length));
      if (tallest > SCREEN_ROWS) throw new Error(`A frame of ${tallest} lines does not fit the screen.`);
      return result;
    });
}
