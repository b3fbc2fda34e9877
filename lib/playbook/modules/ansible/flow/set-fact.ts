import { fixed } from '../../../read/variables.ts';
import { defineModule } from '../../module.ts';
import { noEffect } from '../../params.ts';

export const setFact = defineModule({
  name: 'set_fact',
  summary: 'Sets variables of the node for the rest of the run.',
  params: { cacheable: noEffect('Nothing is kept from one run to the next.') },
  isOpen: true,
  isReadOnly: true,
  isOnController: true,
  setsVariables: 'keys',
  build(all, { refuse }) {
    const given = Object.fromEntries(Object.entries(all).filter(([name]) => name !== 'cacheable'));
    const names = Object.keys(given);
    const invalid = names.find((name) => !/^[A-Za-z_]\w*$/.test(name));
    if (invalid !== undefined)
      refuse(undefined, `"${invalid}" cannot be the name of a variable`, 'Use letters, digits and "_".');
    const values = new Map(Object.entries(given).map(([name, value]) => [name, fixed(value)]));
    return { result: { ansible_facts: given }, variables: { layer: 'set', values } };
  },
});
