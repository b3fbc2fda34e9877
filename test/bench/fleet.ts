// 50 and 250 real nodes.
import { expect } from 'chai';
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { GATEWAY } from '../lab/harness/topology.ts';
import { PROVISION, succeed } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { provisionedFleet } from './support/fleet.ts';
import { floorOf, race, runOf } from './support/race.ts';
import { withUsage } from './support/usage.ts';

const SCREEN_ROWS = 24;

const lab = attachLab();

const fifty = await provisionedFleet(lab, 50);
const preparations = {
  'one file repaired': async () => {
    for (const { name } of fifty.nodes) await lab.exec(name, 'echo >>/etc/profile.d/provision-proxy.sh');
  },
  'one file added': () => succeed('apply', { ...fifty, proxy: { ...fifty.proxy, consumers: { shell: false } } }),
};
await race(
  '50 nodes',
  { lab, inventory: fifty, rounds: 7, prepare: async (name) => preparations[name]?.() },
  {
    floor: floorOf(fifty),
    apply: runOf('apply', fifty),
    plan: runOf('plan', fifty),
    'through a jump host': throughJumpHost(fifty),
    'one file repaired': runOf('apply', fifty, 1),
    'one file added': runOf('apply', fifty, 1),
  },
);

const all = await provisionedFleet(lab, 250);
await race(
  'No change, 250 nodes',
  { lab, inventory: all, rounds: 5 },
  {
    floor: floorOf(all),
    apply: runOf('apply', all),
    'on a terminal': onTerminal(all),
    'through a jump host': throughJumpHost(all),
  },
);

function throughJumpHost(inventory) {
  const start = runOf('apply', { ...inventory, ssh: { ...inventory.ssh, jump: `ops@${GATEWAY.address}` } });
  return async () => {
    const result = await start();
    const { stdout } = await lab.exec(inventory.nodes.at(-1).name, 'journalctl -u ssh | grep Accepted | tail -n 1');
    expect(stdout).to.include(`from ${GATEWAY.address} `);
    return result;
  };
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
      expect(tallest, 'lines in a frame').to.be.at.most(SCREEN_ROWS);
      expect(result.stdout).to.match(/Connect: \d+\/\d+, waiting for/);
      return result;
    });
}
