import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseState } from '../../lib/engine/state/state.ts';
import { reviewedRequest } from '../../lib/project/plan-file.ts';
import { frozenReleases, NODES } from './support/releases.ts';

const STATES = /(^|\/)(state\.(json|during|after)|old\.state)$/;

for (const release of frozenReleases()) {
  describe(`what ${release.name} stored`, () => {
    for (const node of NODES) {
      it(`opens on ${node}: the state, and each copy of it in a run's folder`, () => {
        const folder = join(release.unpack(node), 'var/lib/provision');
        const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => STATES.test(name));
        expect(files).to.include('state.json').and.have.length.above(10);
        for (const file of files) {
          const text = readFileSync(join(folder, file), 'utf8');
          expect(essenceOf(parseState(text)), file).to.eql(essenceOf(JSON.parse(text)));
        }
      });
    }

    for (const file of readdirSync(release.path('')).filter((name) => name.endsWith('.plan.json'))) {
      it(`opens as a plan: ${file}`, async () => {
        const { only, playbook, tags, vars, salt, seals } = release.read(file);
        const inventory = { allNodes: NODES.map((name) => ({ name })) };
        const request = await reviewedRequest(release.path(file), async (choice) => ({ inventory, choice }));
        expect(request.choice).to.deep.include({ only, playbook, tags, vars });
        expect(request.hosts.map(({ name }) => name)).to.have.members(Object.keys(seals));
        expect(request.review).to.deep.include({ salt, seals });
      });
    }
  });
}

function essenceOf({ cluster, resources, pending }) {
  return {
    cluster,
    resources: resources.map(({ id, owner }) => `${owner} ${id}`),
    pending: pending.map(({ owner, action }) => `${owner} ${action}`),
  };
}
