import { choice } from '../../../../document/fields.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { dpkgSelection } from '../../../../resources/packages/selection.ts';
import { defineModule, SLOT } from '../../module.ts';
import { matching, required } from '../../params.ts';

export const dpkgSelections = defineModule({
  name: 'dpkg_selections',
  summary: 'Sets what dpkg is to do with a package, such as holding it at its version.',
  params: {
    name: required(matching(/^\w[\w.+:-]*$/, 'the name of a package')),
    selection: required(choice(['install', 'hold', 'deinstall', 'purge'])),
  },
  build({ name, selection }) {
    const resource = dpkgSelection(name, selection);
    let before: string = selection;
    const look: typeof resource.look = (record) =>
      mapProbe(resource.look(record), (found) => {
        before = found?.summary?.split(' ')[0] ?? selection;
        return found;
      });
    return {
      resources: [{ ...resource, look }],
      placement: { slot: SLOT.scripts },
      result: () => ({ before, after: selection }),
    };
  },
});
