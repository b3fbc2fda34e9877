import { join } from 'node:path';
import { defineExtra } from '../extras.ts';
import { findDebianSource } from '../image/debian-source.ts';
import { harnessFile } from '../paths.ts';
import { runScript } from '../support.ts';

/** A layer with Kubernetes' programs and etcd. */
export const kubernetes = defineExtra('kubernetes', [harnessFile('cluster/download.sh')], async (out) => {
  const { mirror, keyring } = await findDebianSource();
  await runScript('cluster/download.sh', out, mirror, keyring);
});

export const PROGRAMS = join(kubernetes.folder, 'usr/local/bin');
