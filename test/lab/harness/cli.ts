import { runInForeground } from './foreground.ts';
import { assertLabAvailable } from './host.ts';
import { requestedDebian } from './image/images.ts';
import { interruptible } from './interruption.ts';
import { assertOutsideLab, bringUp, isKeptUp, takeDown } from './lifecycle.ts';
import { withLock } from './lock.ts';
import { onMachine } from './machine/exec.ts';
import { onController } from './network/network.ts';
import { IDENTITY_FILE, INVENTORY_FILE, KNOWN_HOSTS_FILE } from './paths.ts';
import { readState, writeState } from './state.ts';
import { announce } from './support.ts';
import { findMachine, NODES } from './topology.ts';

const USAGE = `  npm run lab -- up                       start a fresh lab and leave it running
  npm run lab -- exec -- COMMAND...       run a command on the controller
  npm run lab -- exec NODE -- COMMAND...  run a command on a node, as root
  npm run lab -- ssh NODE                 log in to a node, as ops
  npm run lab -- down                     remove the lab`;

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  announce((error as Error).message);
  process.exitCode = 1;
}

async function main([verb, ...args]: string[]) {
  assertLabAvailable();
  const separator = args.indexOf('--');
  const command = args.slice(separator + 1);
  if (verb === 'up' && args.length === 0) return up();
  if (verb === 'down' && args.length === 0) return down();
  if (verb === 'ssh' && args.length === 1) return runInside(() => onController(sshCommand(args[0]!)));
  if (verb === 'exec' && command.length > 0) {
    if (separator === 0) return runInside(() => onController(command));
    if (separator === 1) return runInside(() => onMachine(args[0]!, command));
  }
  console.error(`Usage:\n${USAGE}`);
  return 2;
}

function up() {
  assertOutsideLab();
  const debian = requestedDebian();
  return withLock(() =>
    interruptible(async (interruption) => {
      try {
        await bringUp(debian, interruption);
      } catch (error) {
        await takeDown();
        throw error;
      }
      writeState({ ...readState(), kept: true });
      console.log(`The lab is up, with Debian ${debian} on ${NODES.map(({ name }) => name).join(', ')}.
Its inventory is ${INVENTORY_FILE}. Try:

  npm run lab -- exec -- bin/provision.js plan ${INVENTORY_FILE}

${USAGE}`);
      return 0;
    }),
  );
}

async function down() {
  assertOutsideLab();
  await withLock(takeDown);
  return 0;
}

// A lab that a test run has started is that run's alone.
function runInside(command: () => string[]) {
  if (!isKeptUp()) throw new Error('The lab is not up. Start it with "npm run lab -- up".');
  // Ctrl-C reaches the command from the terminal, and it is the command's to handle.
  process.on('SIGINT', () => {});
  return runInForeground(command());
}

function sshCommand(name: string) {
  const options = [`IdentityFile=${IDENTITY_FILE}`, 'IdentitiesOnly=yes', `UserKnownHostsFile=${KNOWN_HOSTS_FILE}`];
  return ['ssh', '-F', 'none', ...options.flatMap((option) => ['-o', option]), `ops@${findMachine(name).address}`];
}
