import { expect } from 'chai';
import { changesOf, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const one = bareInventory(lab, ['w-1']);
const on = async (script, name = 'w-1') => (await lab.exec(name, script, { reject: false })).stdout;

describe("a user's own task", () => {
  before(() => lab.reset(['w-1']));

  it('in a TypeScript file gets drift repair and removal for nothing', async () => {
    const module = `import { defineTask, field, file, type Task } from 'provision';
export default defineTask({
  name: 'banners', summary: 'Banners', sections: { banners: field.list(field.text()) },
  read: ({ sections }): string[] | undefined => sections.banners,
  describe: ({ settings, node, vars }) => ({
    resources: settings.map((name) => file({ path: '/etc/' + name, content: vars.word + ' ' + node.name })),
  }),
});`;
    const withBanners = (banners) =>
      inventoryFile({ ...one, tasks: ['banners.ts'], banners, vars: { word: 'hi' } }, { 'banners.ts': module });
    await succeed('task banners', withBanners(['one', 'two']));
    expect(await on('cat /etc/one')).to.equal('hi w-1');
    const report = await succeed(
      ['apply', ...playbook([{ task: 'banners', vars: { word: 'ho' } }])],
      withBanners(['one']),
    );
    expect(changesOf(report, 'w-1')).to.eql(['remove /etc/two', 'update /etc/one']);
    expect(await on('cat /etc/one /etc/two')).to.equal('ho w-1');
  });

  it('in a program is planned, approved and applied by the built library [long]', async () => {
    const { apply: converge, defineTask, directory, loadInventory, plan } = await import('provision');
    const task = defineTask({
      name: 'inline',
      summary: '',
      describe: () => ({ resources: [directory({ path: '/srv/inline' })] }),
    });
    const inventory = loadInventory(inventoryFile(one));
    expect(changesOf(await plan(inventory, { tasks: [task] }), 'w-1')).to.eql(['create /srv/inline']);
    expect(await converge(inventory, { tasks: [task], approve: () => false })).to.include({ changed: false });
    expect(await converge(inventory, { tasks: [task] })).to.include({ ok: true, changed: true });
    expect(await on('ls -d /srv/inline')).to.equal('/srv/inline');
  });
});
