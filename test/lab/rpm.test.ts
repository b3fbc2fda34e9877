// The real dnf, zypper, rpm, p11-kit, firewalld and podman, on nodes with the layout of RHEL or SUSE.
import { describeWith } from './harness/index.ts';
import { ansibleModules } from './rpm/ansible-modules.ts';
import { balancers } from './rpm/balancers.ts';
import { image, layouts } from './rpm/images.ts';
import { packageStep } from './rpm/packages.ts';
import { proxySettings, subscriptionManager } from './rpm/proxy.ts';
import { dueReboots } from './rpm/reboots.ts';
import { lab, removeRepositories, SYSTEMS, serveRepositories } from './rpm/support.ts';
import { trust } from './rpm/trust.ts';

describeWith([image, layouts], 'systems with rpm [long]', () => {
  before(serveRepositories);
  after(async () => {
    await removeRepositories();
    await lab.reset(SYSTEMS.map(({ node }) => node));
  });

  for (const system of SYSTEMS) {
    describe(`the proxy for ${system.manager}`, () => proxySettings(system));
    describe(`the package step with ${system.manager}`, () => packageStep(system));
    describe(`Ansible's modules with ${system.manager}`, () => ansibleModules(system));
    describe(`a due reboot, asked of ${system.manager},`, () => dueReboots(system));
    describe(`CAs in p11-kit on ${system.title}`, () => trust(system));
  }
  describe('the proxy beside subscription-manager', subscriptionManager);
  describe('balancers behind firewalld', balancers);
});
