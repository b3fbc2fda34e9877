// What an operator does to a running cluster. The tests judge each of these, and the benchmark measures them.
import { succeed } from '../../support/cli.ts';
import { rollingReboot } from './kubernetes.ts';
import { TECHNICAL } from './traffic.ts';
import { holderOf } from './vips.ts';

/** Each gets the inventory, and may change it. `handOvers` says how often it moves the API's VIP, at most. */
export const CHANGES = {
  'a change of the proxy, the CAs and HAProxy': {
    handOvers: 0,
    run(lab, inventory) {
      inventory.proxy = { ...inventory.proxy, noProxy: ['.new.test'] };
      inventory.caCertificates = [lab.caFile, lab.mirrorCaFile];
      inventory.loadBalancer = { frontends: { api: { algorithm: 'leastconn' } } };
      return succeed('apply', inventory);
    },
  },
  'maintenance on and off': {
    handOvers: 0,
    async run(_lab, inventory) {
      await succeed('maintenance on', inventory);
      await succeed('maintenance off', inventory);
    },
  },
  'a drain of each balancer': {
    handOvers: 2,
    async run(_lab, inventory) {
      for (const name of (await holderOf(TECHNICAL)) === 'lb-1' ? ['lb-1', 'lb-2'] : ['lb-2', 'lb-1']) {
        await succeed(`traffic drain ${name}`, inventory);
        await succeed(`traffic resume ${name}`, inventory);
      }
    },
  },
  'a rolling reboot of all nodes': { handOvers: 1, run: (lab, inventory) => rollingReboot(lab, inventory) },
};
