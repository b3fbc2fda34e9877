import { kubernetes } from './harness/cluster/index.ts';
import { describeWith } from './harness/index.ts';
import { VM_EXTRAS } from './harness/vm/index.ts';
import { describeDocker } from './virtual-machine/docker.ts';
import { describeKernel } from './virtual-machine/kernel.ts';
import { describeKubelet } from './virtual-machine/kubelet.ts';
import { describePowerCuts } from './virtual-machine/power-cuts.ts';
import { describeEnforcing, describeReadOnlyUsr } from './virtual-machine/selinux.ts';
import { lab } from './virtual-machine/support.ts';

describeWith(VM_EXTRAS, 'a node with its own kernel [long]', function () {
  // Under emulation, all is ten times as slow.
  this.timeout(600_000);
  after(() => lab.reset());

  describeWith([kubernetes], 'is a worker with a real kubelet:', describeKubelet);
  describe('has modules, swap and kernel settings:', describeKernel);
  describe('runs Docker:', describeDocker);
  describe('loses power:', describePowerCuts);
  describe('is a balancer under enforcing SELinux:', describeEnforcing);
  describe('is a balancer with a read-only /usr:', describeReadOnlyUsr);
});
