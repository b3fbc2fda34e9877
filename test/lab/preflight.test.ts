import { kubernetes } from './harness/cluster/index.ts';
import { describeWith } from './harness/index.ts';
import { bareNodes } from './preflight/bare.ts';
import { runningCluster } from './preflight/cluster.ts';
import { rpmRepositories } from './preflight/rpm.ts';
import { image, layouts } from './rpm/images.ts';

describe('`check --preflight` [long]', () => {
  describe('on bare nodes', bareNodes);
  describeWith([image, layouts], 'with dnf and zypper', rpmRepositories);
  describeWith([kubernetes], 'on a real cluster', runningCluster);
});
