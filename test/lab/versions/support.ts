import { join } from 'node:path';
import { execa } from 'execa';
import { attachLab } from '../harness/index.ts';
import { IMAGES } from './images.ts';

export const lab = attachLab();
export const BALANCERS = ['lb-1', 'lb-2'];

export function boot(debian, image: 'base' | 'balancer' | 'kubernetes', names) {
  return lab.reset(names, { layers: [join(IMAGES[debian].folder, image)] });
}

/** Has the gateway serve the packages of that release, and these nodes ask for them. */
export async function offerPackages(debian, names) {
  const packages = join(IMAGES[debian].folder, 'gateway/srv/packages');
  const { stdout } = await execa('tar', ['-cC', packages, '.'], {
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 29,
  });
  await lab.exec('gateway', `mkdir -p /srv/packages/${debian} && tar -xC /srv/packages/${debian}`, {
    input: Buffer.from(stdout),
  });
  for (const name of names) await lab.exec(name, `sed -i 's|corp.test/|&${debian}/|' /etc/apt/sources.list`);
}
