import { expect } from 'chai';
import { succeed } from '../support/cli.ts';
import { describeWith } from './harness/index.ts';
import { balancerInventory } from './support/nodes.ts';
import { BUSINESS, get } from './support/traffic.ts';
import { itBalances } from './versions/balancers.ts';
import { describeMirrors, describeNoMirrors } from './versions/containerd.ts';
import { IMAGES } from './versions/images.ts';
import { describeMainJob } from './versions/main-job.ts';
import { describeRhelUnit } from './versions/rhel-unit.ts';
import { boot, lab } from './versions/support.ts';
import { describeTooOld, ROUTER } from './versions/too-old.ts';

describe('other versions [long]', () => {
  after(() => lab.reset());

  describeWith([IMAGES[11]], 'the main job on Debian 11', () => describeMainJob(11));

  describeWith([IMAGES[14]], 'the main job on Debian 14', () => {
    describeMainJob(14);

    it('runs a router', async () => {
      await succeed('apply --hosts balancers', balancerInventory(lab, ROUTER));
      expect((await get(`http://${BUSINESS}/`, { headers: { host: 'shop.example.test' } })).body).to.match(/^w-\d:80$/);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(503);
    });

    it('uses nothing that HAProxy says a later version will refuse', () =>
      lab.exec('lb-1', 'haproxy -c -dW -f /etc/haproxy/haproxy.cfg'));
  });

  describeWith([IMAGES[11], IMAGES[14]], 'a mixed pair of Debian 11 and 14', () => {
    const inventory = balancerInventory(lab);
    before(async () => {
      await lab.reset();
      await Promise.all([boot(11, 'balancer', ['lb-1']), boot(14, 'balancer', ['lb-2'])]);
      await succeed('apply', inventory);
    });
    itBalances(inventory);
  });

  describeWith([IMAGES[11]], 'an HAProxy that is too old for a router', describeTooOld);
  describeWith([IMAGES[11], IMAGES[12]], "HAProxy with a unit like RHEL's", describeRhelUnit);

  describeWith([IMAGES[11]], 'containerd 1.4', describeNoMirrors);
  for (const [debian, version] of Object.entries({ 12: '1.6', 13: '1.7', 14: '2' }))
    describeWith([IMAGES[debian]], `containerd ${version}`, () => describeMirrors(debian, version));
});
