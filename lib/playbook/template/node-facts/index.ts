// What a node's files say, under the names and in the shapes of Ansible's facts.
import { shellScript } from '../../../remote/quote.ts';
import { distributionFacts } from './distribution.ts';
import { hardwareFacts } from './hardware.ts';
import { LOCAL_FOLDER, localFacts } from './local.ts';
import { nameFacts } from './names.ts';
import { networkFacts } from './network.ts';
import { type Facts, Readings } from './readings.ts';
import { storageFacts } from './storage.ts';
import { systemFacts } from './system.ts';
import { virtualizationFacts } from './virtualization.ts';

export function factsScript(localFolder = LOCAL_FOLDER): string {
  return shellScript('lib/playbook/template/shell/ansible-facts.sh', localFolder);
}

/** By the words of `gather_subset`. An interface comes first, so that its name hides no other fact. */
export function factsBySubset(output: string): Record<'network' | 'hardware' | 'virtual' | 'min', Facts> {
  const node = new Readings(output);
  return {
    network: networkFacts(node),
    hardware: { ...hardwareFacts(node), ...storageFacts(node) },
    virtual: virtualizationFacts(node),
    min: { ...distributionFacts(node), ...systemFacts(node), ...nameFacts(node), ...localFacts(node) },
  };
}

export function parseFacts(output: string): Facts {
  return Object.assign({}, ...Object.values(factsBySubset(output)));
}
