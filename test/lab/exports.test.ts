import { describeEndpoints, describeManifests } from './exports/manifests.ts';
import { describeFollowing } from './exports/routes.ts';
import { SITE } from './exports/support.ts';
import { kubernetes, removeCluster } from './harness/cluster/index.ts';
import { describeWith } from './harness/index.ts';
import { lab } from './router/support.ts';
import { setUpCluster } from './support/kubernetes.ts';

describeWith([kubernetes], 'beside a real API server [long]', function () {
  this.timeout(300_000);
  before(() => setUpCluster(lab, SITE));
  after(removeCluster);

  describe('the cluster', describeManifests);
  describe('an external endpoint', describeEndpoints);
  describe('a router that follows the cluster', describeFollowing);
});
